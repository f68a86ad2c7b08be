// A map of all the targets that can be zoomed and dragged.
"use strict";

const MIN_MAP_HEIGHT = 360;
const MAX_MAP_HEIGHT = 430;
const MAX_PHONE_MAP_HEIGHT = 660; // there the patches stand under each other
const PAN_PIXELS = 80;
const PAN_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 2;
const MAX_ZOOM = 64;
const DRAG_PIXELS = 4; // a shorter drag is a click
const SHADES = 5;
const DOT_SHARE = 0.8; // of the distance between targets
const DOT_PIXELS = [2, 8];
const LITTLE_ENDIAN_OPAQUE = 0xff000000;

/** The theme's colours `--prefix-0` and on, as the pixels of a canvas. */
function shadePixels(prefix) {
  const style = getComputedStyle(document.documentElement);
  return Int32Array.from({ length: SHADES }, (_, index) => {
    const [red, green, blue] = style.getPropertyValue(`--${prefix}-${index}`).match(/\w\w/g);
    return LITTLE_ENDIAN_OPAQUE | parseInt(blue + green + red, 16);
  });
}

/** `dot` lists a dot's pixels from its corner. A target that is out of view has the corner -1. */
function paintDots(pixels, dot, corners, colours, shades) {
  for (let index = 0; index < corners.length; index++) {
    if (corners[index] < 0) continue;
    for (let each = 0; each < dot.length; each++) pixels[corners[index] + dot[each]] = colours[shades[index]];
  }
}

/** The targets are painted on a canvas, since there are too many for shapes. Lines and marks lie over it. */
class SkyMap {
  #paint;
  #drawnView = "";
  canvas = html("canvas");
  overlay = svg("svg"); // the marks that move, apart from those that stay

  /** `content` gives `prefix` for the shades, `shades(map)` by target's index, `fixedMarks(map)`, `marks(map)`, and `describe(target)`. */
  constructor(host, description, content) {
    Object.assign(this, { host, description, content, zoom: 1, centre: [0, 0] });
    ADDRESS_VIEWS.set(host.id, this);
    this.#connect();
    addEventListener("themechange", () => this.draw());
  }

  /** The zoom, the nearest patch and the way from it, which mean the same at any width; "" for the whole map. */
  get view() {
    if (this.zoom === 1) return "";
    const wayFrom = (patch) => this.centre.map((at, axis) => at - patch.origin[axis]);
    const gap = (patch) => Math.hypot(...wayFrom(patch)) - patch.radius;
    const patch = PATCHES.reduce((a, b) => (gap(a) <= gap(b) ? a : b));
    return [this.zoom, PATCHES.indexOf(patch), ...wayFrom(patch)].map((each) => Number(each.toFixed(5))).join();
  }

  set view(text) {
    if (text === this.view) return;
    this.#takeView(text);
    this.draw();
  }

  #takeView(text) {
    const [zoom, patch, ...way] = text.split(",").map(Number);
    const isSound = zoom > 1 && zoom <= MAX_ZOOM && PATCHES[patch] && way.length === 2 && way.every(Number.isFinite);
    this.zoom = isSound ? zoom : 1;
    this.centre = isSound ? way.map((each, axis) => PATCHES[patch].origin[axis] + each) : [0, 0];
  }

  pixelOf([x, y]) {
    return [this.width / 2 + (x - this.centre[0]) * this.scale, this.height / 2 + (y - this.centre[1]) * this.scale];
  }

  /** What `at(x, y)` draws at a position, or null if that lies on no patch. */
  mark(position, at) {
    const vector = unitVector(position);
    const patch = patchOf(vector);
    return patch.distanceDeg(vector) < patch.radius_deg ? at(...this.pixelOf(patch.project(vector))) : null;
  }

  isInView([x, y]) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  /** A line through positions, on each patch that it crosses. */
  line(className, positions) {
    return PATCHES.map((patch) => this.#clipped(className, patch, patch.stretches(positions.map(unitVector))));
  }

  /** Draws the map if it must, to bring `position` into view or to fit its card, and otherwise updates it. */
  show(position) {
    const isAway = position && this.zoom > 1 && !this.isInView(this.pixelOf(placeOnMap(position)));
    if (isAway) this.centre = placeOnMap(position);
    if (isAway || this.width !== widthOf(this.host)) this.draw();
    else this.update();
  }

  zoomTo(position, zoom) {
    Object.assign(this, { centre: placeOnMap(position), zoom });
    this.draw();
  }

  /** Draws the view afresh, as after a zoom or a change of width. */
  draw() {
    const maxHeight = matchMedia(PHONE_QUERY).matches ? MAX_PHONE_MAP_HEIGHT : MAX_MAP_HEIGHT;
    const { width, height, scale } = layOutPatches(widthOf(this.host), maxHeight);
    if (this.width !== width) this.#takeView(this.#drawnView); // the patches may have moved
    Object.assign(this, { width, height: Math.max(MIN_MAP_HEIGHT, height), scale: scale * this.zoom });
    this.#drawnView = this.view;
    this.host.classList.toggle("zoomed", this.zoom > 1);
    const lines = PATCHES.filter((patch) => this.#shows(patch)).flatMap((patch) => graticuleOf(this, patch));
    const marks = [
      PATCHES.map((patch) => this.#frame(patch, lines)),
      FOOTPRINT.map((vertices) => this.line("footprint", [...vertices, vertices[0]])),
      this.content.fixedMarks?.(this),
      graticuleNames(this, lines),
    ];
    drawChart(this.host, this.height, this.description, marks, (left, top) => this.#probe(left, top));
    this.#paint = this.#painter();
    this.update();
    updateAddressSoon();
  }

  /** Shows the present shades and marks in the same view. */
  update() {
    this.#paint(this.content.shades(this));
    fill(this.overlay, this.content.marks(this));
  }

  /** Returns the function that paints the targets in view. */
  #painter() {
    const ratio = devicePixelRatio;
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * ratio));
    const size = Math.round(clamp(DOT_SHARE * TARGET_SPACING * this.scale, ...DOT_PIXELS) * ratio);
    const square = Array.from({ length: size * size }, (_, index) => [index % size, Math.floor(index / size)]);
    const dot = square
      .filter(([x, y]) => Math.hypot(x + 0.5 - size / 2, y + 0.5 - size / 2) <= size / 2)
      .map(([x, y]) => y * width + x);
    const [left, top] = this.pixelOf([0, 0]).map((at) => at * ratio - size / 2);
    const scale = this.scale * ratio;
    const corners = new Int32Array(TARGETS.length).map((_, index) => {
      const x = Math.round(left + MAP_X[index] * scale);
      const y = Math.round(top + MAP_Y[index] * scale);
      return x >= 0 && x + size <= width && y >= 0 && y + size <= height ? y * width + x : -1;
    });
    const image = new ImageData(width, height);
    const [pixels, colours] = [new Int32Array(image.data.buffer), shadePixels(this.content.prefix)];
    const context = Object.assign(this.canvas, { width, height }).getContext("2d");
    return (shades) => {
      paintDots(pixels, Int32Array.from(dot), corners, colours, shades);
      context.putImageData(image, 0, 0);
    };
  }

  #clipId(patch) {
    return `${this.host.id}-${PATCHES.indexOf(patch)}`;
  }

  #clipped(className, patch, stretches) {
    const paths = stretches.map((stretch) => linePath(stretch.map((each) => this.pixelOf(each))));
    return configure(shape(className, paths), { "clip-path": `url(#${this.#clipId(patch)})` });
  }

  #shows({ origin, radius }) {
    const distance = Math.hypot(origin[0] - this.centre[0], origin[1] - this.centre[1]);
    return (distance - radius) * this.scale < Math.hypot(this.width, this.height) / 2;
  }

  /** A patch's rim, and its own of the graticule's lines. */
  #frame(patch, lines) {
    const rim = circlePath(...this.pixelOf(patch.origin), patch.radius * this.scale);
    const stretches = lines.filter((line) => line.patch === patch).flatMap((line) => patch.stretches(line.vectors));
    return [
      svg("clipPath", { id: this.#clipId(patch) }, shape("", rim)),
      shape("graticule", rim),
      this.#clipped("graticule", patch, stretches),
    ];
  }

  #probe(left, top) {
    const across = this.centre[0] + (left - this.width / 2) / this.scale;
    const spots = TARGETS.filter(({ index }) => Math.abs(MAP_X[index] - across) * this.scale < POINTER_REACH).map(
      (target) => {
        const [x, y] = this.pixelOf(projected(target));
        return { x, y, target };
      },
    );
    const target = nearest(spots, left, top)?.target;
    return (
      target && {
        lines: [targetText(target), positionText(target), this.content.describe(target)],
        go: () => jumpTo({ pick: target }),
      }
    );
  }

  /** Zooms so that what lies at the pixel `at` stays there. */
  #zoomBy(ratio, at) {
    const zoom = clamp(this.zoom * ratio, 1, MAX_ZOOM);
    const shift = (axis, size) => ((at[axis] - size / 2) / this.scale) * (1 - this.zoom / zoom);
    this.centre = zoom > 1 ? [this.centre[0] + shift(0, this.width), this.centre[1] + shift(1, this.height)] : [0, 0];
    this.zoom = zoom;
    this.draw();
  }

  #connect() {
    const { host } = this;
    const pixelAt = ({ clientX, clientY }) => {
      const { left, top } = host.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    const zoomMiddle = (ratio) => {
      const isPickInView = cursor.pick && this.isInView(this.pixelOf(projected(cursor.pick)));
      if (ratio > 1 && (this.zoom === 1 || isPickInView)) this.centre = projected(cursor.subject);
      this.#zoomBy(ratio, [this.width / 2, this.height / 2]);
    };
    const button = (text, title, ratio) =>
      html("button", { onclick: () => zoomMiddle(ratio), title, "aria-label": title }, text);
    const buttons = [
      button("+", "Zoom in (+, or Ctrl and the wheel)", ZOOM_STEP),
      button("−", "Zoom out (−)", 1 / ZOOM_STEP),
      button("All", "Show all targets (0)", 0),
    ];
    const tools = html(
      "div",
      { class: "zoom" },
      buttons,
      html("small", {}, "Zoomed in, drag it or use the arrow keys."),
    );
    host.before(tools);
    configure(host, { tabindex: 0 }).append(this.canvas, html("div", { class: "overlay" }, this.overlay));
    host.onkeydown = tools.onkeydown = (event) => {
      const ratio = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 }[event.key];
      const way = this.zoom > 1 && PAN_KEYS[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || (ratio === undefined && !way)) return;
      event.preventDefault();
      if (!way) return zoomMiddle(ratio);
      this.centre = this.centre.map((at, axis) => at + (way[axis] * PAN_PIXELS) / this.scale);
      this.draw();
    };
    host.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey && this.zoom === 1) return; // the page scrolls
      event.preventDefault();
      this.#zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 100, -1, 1), pixelAt(event));
    };

    let drag = null;
    host.onpointerdown = (event) => (drag = { from: pixelAt(event), centre: this.centre, hasMoved: false });
    host.addEventListener("pointermove", (event) => {
      if (!drag || !event.buttons || this.zoom === 1) return;
      const moved = pixelAt(event).map((at, axis) => at - drag.from[axis]);
      if (!(drag.hasMoved ||= Math.hypot(...moved) > DRAG_PIXELS)) return;
      host.setPointerCapture(event.pointerId);
      this.centre = drag.centre.map((at, axis) => at - moved[axis] / this.scale);
      this.draw();
    });
    host.addEventListener("click", (event) => drag?.hasMoved && event.stopImmediatePropagation(), { capture: true });
  }
}

function pickMark(map) {
  const { pick } = cursor;
  return (
    pick &&
    map.mark(pick, (x, y) => [shape("pick", sightsPath(x, y, 7)), label(x, y - 15, pick.id, "middle haloed strong")])
  );
}
