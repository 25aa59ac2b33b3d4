// The look of a slide. `Pages` defines px, sides, margin, gutter, figure-scale, measuring and file.
// A `view` has the `step` that is shown, the `room` that a picture may be tall, and whether it is `final`.

#let sizes = (48, 45, 42, 39, 36) // of the type: the first that fits
#let (page-width, page-height) = sides.map(side => side * px)
#let (inner-width, inner-height) = (page-width, page-height).map(side => side * (1 - 2 * margin))

#set page(
  width: page-width,
  height: page-height,
  margin: (x: margin * page-width, y: margin * page-height),
  fill: colours.background,
)
#set par(linebreaks: "optimized", leading: 0.62em, spacing: 1.1em)
#set block(spacing: 1.1em)
#show math.equation.where(block: true): set block(spacing: 0pt)

#let fail(line, cause) = panic(file + ":" + str(line) + ": " + cause)

// What is yet to come keeps its room, so that nothing moves.
#let step(view, first, body) = if view.step >= first { body } else { hide(body) }

#let mark(number, corner) = if measuring {
  place((top + left, bottom + right).at(corner), context {
    let (x, y) = here().position()
    metadata((block: number, corner: corner, at: (x, y).map(each => calc.round(each / px, digits: 1))))
  })
}
#let cell(number, body) = mark(number, 0) + mark(number, 1) + body
#let placed(number, body, kind: none, ..options) = block(
  width: 100%,
  ..if kind == "heading" { (above: 1.5em, below: 0.9em) },
  ..if kind == "footnote" { (spacing: 0.5em) },
  ..options,
  {
    mark(number, 0)
    body
    mark(number, 1)
  },
)

// A part that is too wide makes the slide too tall, so that a smaller size is tried.
#let within(view, line, parts, body) = layout(room => {
  if parts.all(part => measure(part).width <= room.width + px) { return body }
  if view.final { fail(line, "this is too wide to be read on the slide; break it or shorten it") }
  block(height: 2 * page-height)
})

// It is as large as there is room for. A figure's labels stay near the size that they were made for.
#let picture(view, number, name, backing, is-figure, width, height, caption) = layout(room => {
  let own = measure(image(name))
  let (edge, shape) = (if backing == none { 0pt } else { 20 * px }, own.height / own.width)
  let most = ((if width == none { 1 } else { width }) * room.width - 2 * edge) * shape
  let least = 0.25 * calc.min(page-width, page-height)
  if height != none { most = calc.min(most, height * page-height) }
  if is-figure {
    let meant = own.height.pt() * figure-scale * px
    (least, most) = (0.7 * meant, calc.min(most, 1.25 * meant))
  }
  let tall = calc.max(px, calc.min(most, calc.max(least, view.room - 2 * edge)))
  set align(center)
  placed(number, width: auto, fill: if backing != none { rgb(backing) }, inset: edge, radius: 8 * px, below: 0.6em,
    image(name, width: tall / shape, height: tall))
  if caption != none { placed(-1 - number, above: 0.6em, text(0.75em, fill: colours.muted, caption)) }
})

// A formula or a picture by itself, for a program that cannot draw it.
#let cutout(margin, body) = page(width: auto, height: auto, margin: margin, fill: none, text(sizes.first() * px, body))
#let large(name) = context {
  let own = measure(image(name))
  image(name, width: 0.6 * calc.min(page-width, page-height * (own.width / own.height)))
}

#let tallness(body) = measure(block(width: inner-width, body)).height
#let heading-of(title) = if title != none {
  block(width: 100%, inset: (top: 12 * px, bottom: 28 * px), stroke: (bottom: 2 * px + colours.grid), text(62 * px, title((final: true))))
}

#let slide(line, title, body, footnotes, steps, has-pictures) = context {
  let (title, body, sizes) = if body == none {
    (none, view => align(center, title(view)), (104, 84, 68, 54))
  } else { (title, body, sizes) }
  let head = tallness(heading-of(title))
  let top = if title == none { 0pt } else { head + 40 * px }
  let foot(step) = block(width: inner-width, text(32 * px, footnotes((step: step))))
  let room = inner-height - top - if footnotes == none { 0pt } else { tallness(foot(steps)) + 32 * px }
  let shown(size, view) = text(size * px, body((step: steps, room: 0pt, final: false) + view))
  let fits(size, view) = tallness(shown(size, view)) <= room
  // Type shrinks a little before a picture gets small.
  let size = if has-pictures { sizes.slice(0, 3).find(size => fits(size, (room: 0.55 * room))) }
  if size == none { size = sizes.find(size => fits(size, (:))) }
  if size == none {
    let _ = tallness(shown(sizes.last(), (final: true)))
    fail(line, "this slide is too full to be read; split it with ---" + if has-pictures {
      ", or give a figure a wider place or fewer `panels`"
    })
  }
  let (low, high) = (0pt, 2 * room)
  for _ in range(if has-pictures { 9 } else { 0 }) {
    let middle = (low + high) / 2
    if fits(size, (room: middle)) { low = middle } else { high = middle }
  }
  let spare = room - tallness(shown(size, (room: low)))
  let above = top + if title == none { 0.48 * spare } else { calc.min(0.4 * spare, 0.12 * page-height) }
  for step in range(if measuring { steps } else { 1 }, steps + 1) {
    page({
      if measuring { metadata((size: size, head: calc.round(head / px, digits: 1))) }
      place(heading-of(title))
      if footnotes != none { place(bottom, foot(step)) }
      place(dy: above, block(width: inner-width, shown(size, (step: step, room: low))))
    })
  }
}
