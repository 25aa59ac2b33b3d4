// What all text and mathematics needs. `Typesetter` defines colours, palette, fonts, language and region.

#set document(date: none)
#set text(font: fonts, fill: colours.ink, lang: language, region: region, hyphenate: false)
#show math.equation: set text(font: ("New Computer Modern Math", ..fonts), weight: 400)
#show strong: it => text(weight: "bold", it.body) // so that a formula in it stays regular
#show link: underline.with(stroke: 0.04em + colours.grid, offset: 0.16em)

#let words(body) = text(font: fonts, body)
#let mono(body) = text(font: ("DejaVu Sans Mono", ..fonts), body)
#let align-point = $&$.body
#let boxed(body) = context box(
  stroke: 0.045em + text.fill,
  inset: (x: 0.3em),
  outset: (y: 0.3em),
  text(top-edge: "bounds", bottom-edge: "bounds", math.equation(math.display(body))),
)

// Code takes the theme's colours, from a TextMate theme.
#let scopes = (
  "comment": "muted",
  "keyword, storage, constant.language": "e",
  "keyword.operator": "ink",
  "string": "fisher",
  "constant.numeric": "m",
  "entity.name, support.function": "gap",
)
#let rule(scope, role) = {
  "<dict><key>scope</key><string>" + scope + "</string><key>settings</key>"
  "<dict><key>foreground</key><string>" + palette.at(role) + "</string></dict></dict>"
}
#set raw(theme: bytes({
  "<plist><dict><key>settings</key><array><dict><key>settings</key><dict></dict></dict>"
  for (scope, role) in scopes { rule(scope, role) }
  "</array></dict></plist>"
}))
#show raw: mono
