// @ts-check
// Zoom, search and the status line of a flame graph. The page is complete without this script.
(() => {
	"use strict";

	/**
	 * @typedef {object} Frame
	 * @property {SVGGElement} node
	 * @property {SVGRectElement} rect
	 * @property {SVGTextElement | null} text
	 * @property {string[]} forms The name, then ever shorter forms of it.
	 * @property {string} figures
	 * @property {number} x From 0 to 1, as is the width.
	 * @property {number} width
	 */

	const SVG = "http://www.w3.org/2000/svg";
	const HTML = "http://www.w3.org/1999/xhtml";
	const HINT = "Click a frame to zoom. Press / to search and Esc to reset.";
	const CONTROLS_WIDTH = 480;
	const BAR_HEIGHT = 36;
	const SLACK = 2e-9; // positions are rounded

	const svg = /** @type {SVGSVGElement} */ (document.currentScript?.closest("svg"));
	const header = /** @type {SVGGElement} */ (svg.querySelector(".header"));
	const footer = /** @type {SVGGElement} */ (svg.querySelector(".footer"));
	const status = /** @type {SVGTextElement} */ (footer.querySelector("text"));
	const isWholePage = svg.parentNode === document;
	const height = svg.viewBox.baseVal.height;
	const [margin, padding, column, minColumns, weight, leftOut, inverted] = [
		"margin", "padding", "column", "minColumns", "weight", "leftOut", "inverted",
	].map((key) => Number(svg.dataset[key]));

	/** @type {(node: Element) => Frame} */
	const readFrame = (node) => {
		const group = /** @type {SVGGElement} */ (node);
		const [name, figures] = (group.firstChild?.textContent ?? "").split("\n");
		const { x, w, qualified = name, brief = qualified } = group.dataset;
		return {
			node: group,
			rect: /** @type {SVGRectElement} */ (group.children[1]),
			text: group.querySelector("text"),
			forms: [name, qualified, brief],
			figures,
			x: Number(x),
			width: Number(w),
		};
	};

	// In a lane, frames go from left to right, each before its callees. The first is the lane's own.
	const lanes = [...svg.querySelectorAll(".lane")].map((lane) => [...lane.children].map(readFrame));
	const frames = lanes.flat();
	/** @type {Map<Node | null, Frame>} */
	const frameOfNode = new Map(frames.map((frame) => [frame.node, frame]));
	/** @type {Frame | undefined} */
	let zoomed;

	const controls = document.createElementNS(SVG, "foreignObject");
	const bar = document.createElementNS(HTML, "div");
	const matched = document.createElementNS(HTML, "output");
	const reset = document.createElementNS(HTML, "button");
	const query = /** @type {HTMLInputElement} */ (document.createElementNS(HTML, "input"));

	/** @type {(text: string, columns: number) => string} */
	const fit = (text, columns) => {
		let length = 0;
		for (const character of text) {
			columns -= character >= "\u3000" ? 2 : 1;
			if (columns < 0) break;
			length += character.length;
		}
		return text.slice(0, length);
	};

	/** @type {(frame: Frame, x: number, width: number) => void} */
	const place = (frame, x, width) => {
		frame.rect.setAttribute("x", String(x));
		frame.rect.setAttribute("width", String(width - Math.min(1, width / 6)));
		const columns = Math.floor((width - 2 * padding) / column);
		if (columns < minColumns) {
			frame.text?.remove();
			frame.text = null;
			return;
		}
		if (!frame.text) {
			frame.text = frame.node.appendChild(document.createElementNS(SVG, "text"));
			frame.text.setAttribute("y", frame.rect.getAttribute("y") ?? "");
			frame.text.setAttribute("dy", "12.5");
		}
		frame.text.setAttribute("x", String(x + padding));
		frame.text.textContent =
			frame.forms.find((form) => fit(form, columns) === form) ??
			fit(frame.forms[2], columns - 1) + "…";
	};

	/** Stretches the zoomed frame's range over the page, in every lane. @type {() => void} */
	const draw = () => {
		const room = svg.viewBox.baseVal.width - 2 * margin;
		const { x: start, width: range } = zoomed ?? { x: 0, width: 1 };
		for (const lane of lanes) {
			let precedesZoomed = zoomed !== undefined && lane.includes(zoomed);
			for (const frame of lane) {
				const left = Math.max(frame.x - start, 0);
				const right = Math.min(frame.x + frame.width - start, range);
				const visible = right - left > Math.min(frame.width, range) / 100 + SLACK;
				precedesZoomed &&= frame !== zoomed;
				frame.node.style.display = visible ? "" : "none";
				frame.node.classList.toggle("caller", visible && precedesZoomed);
				if (visible) place(frame, margin + (left / range) * room, ((right - left) / range) * room);
			}
		}
		reset.hidden = !zoomed;
	};

	/** @type {(frame?: Frame) => void} */
	const zoom = (frame) => {
		zoomed = frame?.width === 1 ? undefined : frame;
		draw();
	};

	/** Case matters only if the query has a capital. @type {(source: string) => (name: string) => boolean} */
	const matcher = (source) => {
		/** @type {(name: string) => string} */
		const fold = source === source.toLowerCase() ? (name) => name.toLowerCase() : (name) => name;
		/** @type {RegExp | undefined} */
		let pattern;
		try {
			pattern = new RegExp(source);
		} catch {
			// Half-typed, or a name with brackets in it: it still matches as plain text.
		}
		return (name) => fold(name).includes(source) || (pattern?.test(fold(name)) ?? false);
	};

	/** @type {() => void} */
	const search = () => {
		const matches = matcher(query.value);
		let covered = 0;
		for (const lane of lanes) {
			let end = -1;
			for (const frame of lane.slice(1)) {
				const isMatch = query.value !== "" && matches(frame.forms[0]);
				frame.node.classList.toggle("match", isMatch);
				// A match inside another one is already counted.
				if (isMatch && frame.x + frame.width / 2 > end) {
					covered += frame.width;
					end = frame.x + frame.width;
				}
			}
		}
		svg.classList.toggle("searching", query.value !== "");
		const share = `${leftOut ? "at least " : ""}${((100 * covered) / weight).toFixed(2)}%`;
		matched.textContent = query.value === "" ? "" : covered ? `${share} of all` : "no match";
	};

	/** @type {(frame?: Frame) => void} */
	const describe = (frame) => {
		if (!frame) {
			status.textContent = HINT;
			return;
		}
		const name = document.createElementNS(SVG, "tspan");
		name.textContent = frame.forms[0].length > 90 ? frame.forms[1].slice(0, 90) : frame.forms[0];
		status.replaceChildren(name, `\u2003${frame.figures}`);
	};

	/** @type {() => void} */
	const holdBarsInView = () => {
		const hidden = Math.max(height - scrollY - innerHeight, 0);
		header.setAttribute("transform", `translate(0 ${scrollY})`);
		footer.setAttribute("transform", `translate(0 ${-hidden})`);
	};

	/** @type {() => void} */
	const fillWindow = () => {
		if (isWholePage) {
			svg.setAttribute("width", "100%");
			svg.viewBox.baseVal.width = Math.max(svg.getBoundingClientRect().width, 4 * margin);
			holdBarsInView();
		}
		controls.setAttribute("x", String(svg.viewBox.baseVal.width - margin - CONTROLS_WIDTH));
		draw();
	};

	/** @type {(event: KeyboardEvent) => void} */
	const onKey = (event) => {
		const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
		if (event.key === "Escape") {
			query.value = "";
			query.blur();
			search();
			zoom();
		} else if (isFind || (event.key === "/" && event.target !== query)) {
			event.preventDefault();
			query.focus();
			query.select();
		}
	};

	/** @type {(event: Event) => Frame | undefined} */
	const frameAt = (event) => frameOfNode.get(/** @type {Node} */ (event.target).parentNode);

	controls.setAttribute("y", "12");
	controls.setAttribute("width", String(CONTROLS_WIDTH));
	controls.setAttribute("height", String(BAR_HEIGHT));
	bar.className = "controls";
	reset.textContent = "Reset zoom";
	query.type = "search";
	query.placeholder = "Search (text or regex)";
	query.ariaLabel = "Search";
	bar.append(matched, reset, query);
	controls.append(bar);
	header.append(controls);
	svg.classList.add("live");

	reset.addEventListener("click", () => zoom());
	query.addEventListener("input", search);
	svg.addEventListener("click", (event) => frameAt(event) && zoom(frameAt(event)));
	svg.addEventListener("mouseover", (event) => describe(frameAt(event)));
	describe();
	fillWindow();
	if (isWholePage) {
		svg.style.background = getComputedStyle(header.children[0]).fill;
		addEventListener("keydown", onKey);
		addEventListener("resize", fillWindow);
		addEventListener("scroll", holdBarsInView);
		// A tall graph opens at its roots, not at the tips of its thinnest towers.
		const roots = lanes[0]?.[0].rect.y.baseVal.value ?? 0;
		if (!inverted) addEventListener("load", () => scrollTo(0, roots + 3 * BAR_HEIGHT - innerHeight));
	}
})();
