// The look of the blocks that a slide and the handout share. Each defines px, gutter and `within` first.

#let panel = color.mix((colours.ink, 6%), (colours.background, 94%), space: rgb)

#let whole(view, line, body) = within(view, line, (body,), pad(y: 0.15em, align(center, body)))

#let own-heading(body) = strong(body)
#let own-footnote(body) = text(fill: colours.muted, body)
#let item(marker, body) = context grid(
  columns: (calc.max(1.15em.to-absolute(), measure(marker).width + 0.35em.to-absolute()), 1fr),
  align: top,
  text(fill: colours.muted, marker), body,
)
#let quotation(body) = block(
  stroke: (left: 3 * px + colours.grid),
  inset: (left: 0.8em, y: 0.25em),
  emph(body),
)
#let listing(view, line, source, language) = block(width: 100%, fill: panel, radius: 8 * px, inset: 0.7em, {
  let lines = raw(source, lang: language, block: true)
  set text(0.95em)
  within(view, line, (lines,), lines)
})
#let theorem(name, title, body) = block(
  width: 100%,
  fill: panel,
  stroke: (left: 6 * px + colours.muted),
  inset: (x: 0.8em, y: 0.7em),
  {
    if name != none or title != none {
      block(below: 0.8em, if name == none { strong(title) } else [#strong(name)#if title != none [ (#title)]])
    }
    body
  },
)
#let qed = square(size: 0.5em, stroke: 0.045em + colours.muted)
#let proof(name, title, body, end) = block(width: 100%, inset: (x: 0.8em), {
  block(below: 0.8em, text(fill: colours.muted)[#emph(name)#if title != none [ (#title)]])
  pad(right: 0.8em, body)
  place(bottom + right, end)
})
#let beside(widths, columns, has-pictures) = grid(
  columns: widths.map(width => width * 1fr),
  column-gutter: gutter * px,
  align: if has-pictures { horizon } else { top },
  ..columns,
)
#let ruled(view, line, sides, unbroken, rows) = layout(room => {
  let body = table(
    columns: sides.len(),
    align: sides.map(side => (left: left, center: center, right: right).at(side) + horizon),
    stroke: none,
    inset: (x: 0.6em, y: 0.5em),
    table.hline(stroke: 3 * px + colours.muted),
    ..rows.first().map(strong),
    table.hline(stroke: 2 * px + colours.grid),
    ..rows.slice(1).flatten(),
    table.hline(stroke: 3 * px + colours.muted),
  )
  // If it must wrap, a column is sure only of an equal share.
  let shares = unbroken.map(part => (box(strong(part)) + h(1.2em) + box()) * sides.len())
  within(view, line, if measure(body).width > room.width { shares } else { () }, align(center, body))
})
