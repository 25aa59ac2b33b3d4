// The look of the handout. `lectures/handout.py` defines gutter and facts.

#let size = 10.5pt
#let px = size / 48 // so that rules and corners are to the type as they are on a slide
#let indent = 24pt // room for a number
#let view = (:) // all steps are shown at once
#let quiet = color.mix((colours.ink, 45%), (colours.muted, 55%), space: rgb)

#set document(..facts)
// Letter is 50 points shorter than A4, and a printer may take them from either end.
#set page(
  paper: "a4",
  margin: (x: 2.5cm, top: 70pt, bottom: 96pt),
  footer-descent: 18pt,
  footer: context align(end, text(9pt, fill: colours.muted, counter(page).display())),
)
#set text(size)
#set par(leading: 0.65em, spacing: 1em)
#set block(spacing: 1em)
#show math.equation.where(block: true): set block(spacing: 0pt, breakable: true)
// A word that may be wider than the page can break anywhere, unless its script joins letters or has no spaces.
#show regex("[^\\s/\\-\\u{590}-\\u{1dff}\\u{2e80}-\\u{ffff}]{32,}"): it => it.text.clusters().map(box).join()

#let step(view, first, body) = body
#let cell(number, body) = body
#let placed(number, body, kind: none) = block(
  width: 100%,
  sticky: kind == "heading",
  breakable: kind not in ("table", "code", "theorem", "columns"), // what fits on a slide fits on a page
  ..if kind == "heading" { (above: 1.3em, below: 0.8em) },
  ..if kind in ("item", "footnote") { (spacing: 0.75em) },
  if kind == "footnote" { text(9pt, body) } else { body },
)

// What is too wide and cannot be broken is set smaller.
#let within(view, line, parts, body) = if parts == () { body } else {
  layout(room => {
    let widest = calc.max(..parts.map(part => measure(box(part)).width))
    if widest > room.width { text(0.98em * (room.width / widest), body) } else { body }
  })
}

// A figure is at most as large as it was made, so that its labels suit the text.
#let picture(view, number, name, backing, is-figure, width, height, caption) = layout(room => {
  let own = measure(image(name))
  let (edge, shape) = (if backing == none { 0pt } else { 20 * px }, own.height / own.width)
  let tall = calc.min(
    ((if width == none { 1 } else { width }) * room.width - 2 * edge) * shape,
    if is-figure { calc.min(own.height, 18cm) } else { 7.5cm },
    if height == none { 18cm } else { height * 1080 * px },
  )
  let tall = calc.max(tall, px)
  block(width: 100%, breakable: false, align(center, {
    block(fill: if backing != none { rgb(backing) }, inset: edge, radius: 8 * px, below: 0.7em,
      image(name, width: tall / shape, height: tall))
    if caption != none { block(above: 0.7em, text(9pt, caption)) }
  }))
})

#let numbered(number, body, ..options) = block(width: 100%, ..options, grid(
  columns: (indent, 1fr),
  text(fill: colours.muted, number), body,
))
#let indented(body, ..options) = numbered(none, body, ..options)
#let small(number) = box(height: 0.683em, align(bottom, text(9pt, str(number))))

// The bookmark is plain text, where the heading that is shown may have mathematics.
#let marked(level, bookmark, body) = {
  show heading: set text(size, weight: "regular")
  show heading: body
  heading(level: level, bookmark)
}

#let opening(title, subtitle, byline) = block(width: 100%, below: 18pt, inset: (bottom: 14pt),
  stroke: (bottom: 0.5pt + colours.grid), {
  block(text(24pt, strong(title)))
  if subtitle != none { block(above: 14pt, text(13pt, fill: quiet, subtitle)) }
  if byline != none { block(above: 14pt, text(11pt, byline)) }
})

#let contents(name, titles) = block(width: 100%, inset: (bottom: 14pt), stroke: (bottom: 0.5pt + colours.grid), {
  block(sticky: true, strong(name))
  show underline: it => it.body
  for (index, title) in titles.enumerate() {
    let place = label("chapter-" + str(index + 1))
    let dots = box(width: 1fr, inset: (x: 0.6em), text(fill: colours.grid, repeat(".", gap: 0.35em)))
    numbered(str(index + 1), spacing: 0.75em, link(place, title + dots + context counter(page).display(at: place)))
  }
})

#let chapter(number, bookmark, title, message) = block(above: 30pt, below: 14pt, sticky: true, breakable: false, {
  [#metadata(none)#label("chapter-" + str(number))]
  marked(1, bookmark, text(15pt, numbered(str(number), strong(title))))
  if message != none { indented(above: 11pt, text(11.5pt, emph(message))) }
})

#let plate(name, caption, parameters) = block(width: 100%, breakable: false, below: 16pt, {
  layout(room => {
    let own = measure(image(name))
    align(center, image(name, height: calc.min(own.height, 18cm)))
  })
  set text(9pt)
  if caption != none { indented(above: 8pt, caption) }
  if parameters != none { indented(above: 0.7em, text(fill: colours.muted, parameters)) }
})

#let said(body) = block(width: 100%, text(fill: quiet, body))
#let beat(number, caption, speech, formulas, is-short, stays) = numbered(small(number), above: 1.35em, sticky: is-short and stays, {
  set block(spacing: 0.7em)
  if caption != none {
    block(sticky: speech != none or formulas != (), if speech == none { caption } else { strong(caption) })
  }
  if speech != none { block(sticky: is-short and formulas != (), speech) }
  for formula in formulas { block(width: 100%, spacing: 1em, align(center, formula)) }
})

#let slide(bookmark, title, is-alone, body) = {
  if title != none {
    indented(above: 1.9em, below: 1em, sticky: true, marked(2, bookmark, text(if is-alone { 13.5pt } else { 12pt }, strong(title))))
  }
  if body != [] { indented(above: 1em, body) }
}
