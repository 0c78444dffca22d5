// @ts-check
// Zoom, search, other views and the status line of a flame graph. The page is complete without this script.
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
	 * @property {number} level
	 * @property {number} self
	 */

	/**
	 * @typedef {object} Lane
	 * @property {SVGGElement} node
	 * @property {Frame[]} frames From left to right, each before its callees.
	 * @property {boolean} hangs Its root is at the top.
	 */

	/**
	 * A part of the cost, which stops at the last of its frames.
	 * @typedef {{ path: Frame[], width: number }} Stack
	 * @typedef {{ like: Frame, width: number, colour: number[], children: Map<string, Branch> }} Branch
	 */

	const SVG = "http://www.w3.org/2000/svg";
	const HTML = "http://www.w3.org/1999/xhtml";
	const HINT = "Click a frame to zoom. Press / to search and Esc to reset.";
	const CONTROLS_WIDTH = 720;
	const BAR_HEIGHT = 36;
	const SLACK = 2e-9; // positions are rounded

	const svg = /** @type {SVGSVGElement} */ (document.currentScript?.closest("svg"));
	const header = /** @type {SVGGElement} */ (svg.querySelector(".header"));
	const footer = /** @type {SVGGElement} */ (svg.querySelector(".footer"));
	const status = /** @type {SVGTextElement} */ (footer.querySelector("text"));
	const isWholePage = svg.parentNode === document;
	const firstHeight = svg.viewBox.baseVal.height;
	const page = Object.fromEntries(Object.entries(svg.dataset).map(([key, text]) => [key, Number(text)]));
	const { margin, padding, column, minColumns, weight, leftOut, inverted } = page;

	/** @type {(node: Element) => Frame} */
	const readFrame = (node) => {
		const group = /** @type {SVGGElement} */ (node);
		const [name, figures] = (group.firstChild?.textContent ?? "").split("\n");
		const { x, w, l, s = 0, qualified = name, brief = qualified } = group.dataset;
		return {
			node: group,
			rect: /** @type {SVGRectElement} */ (group.children[1]),
			text: group.querySelector("text"),
			forms: [name, qualified, brief],
			figures,
			x: Number(x),
			width: Number(w),
			level: Number(l),
			self: Number(s),
		};
	};

	/** @type {Lane[]} */
	const ownLanes = [...svg.querySelectorAll(".lane")].map((lane) => ({
		node: /** @type {SVGGElement} */ (lane),
		frames: [...lane.children].map(readFrame),
		hangs: Boolean(inverted),
	}));
	let lanes = ownLanes;
	let frames = lanes.flatMap((lane) => lane.frames);
	/** @type {Frame | undefined} */
	let zoomed;
	/** At most one of these is set. */
	let view = { reversed: false, around: "" };

	const controls = document.createElementNS(SVG, "foreignObject");
	const bar = document.createElementNS(HTML, "div");
	const matched = document.createElementNS(HTML, "output");
	const [reset, around, reverse] = [0, 1, 2].map(() => document.createElementNS(HTML, "button"));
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

	/** @type {(frame: Frame, x: number, y: number, width: number) => void} */
	const place = (frame, x, y, width) => {
		frame.rect.setAttribute("x", String(x));
		frame.rect.setAttribute("y", String(y));
		frame.rect.setAttribute("width", String(width - Math.min(1, width / 6)));
		const columns = Math.floor((width - 2 * padding) / column);
		if (columns < minColumns) {
			frame.text?.remove();
			frame.text = null;
			return;
		}
		if (!frame.text) {
			frame.text = frame.node.appendChild(document.createElementNS(SVG, "text"));
			frame.text.setAttribute("dy", "12.5");
		}
		frame.text.setAttribute("x", String(x + padding));
		frame.text.setAttribute("y", String(y));
		frame.text.textContent =
			frame.forms.find((form) => fit(form, columns) === form) ??
			fit(frame.forms[2], columns - 1) + "…";
	};

	/** Returns the rows that it takes. @type {(lane: Lane, top: number) => number} */
	const drawLane = (lane, top) => {
		const room = svg.viewBox.baseVal.width - 2 * margin;
		// The lanes of a chart share their time, and those around a function nothing.
		const isZoomed = zoomed !== undefined && (!view.around || lane.frames.includes(zoomed));
		const { x: start, width: range } = (isZoomed && zoomed) || { x: 0, width: 1 };
		/** @type {number[]} */
		const fills = [];
		const spans = lane.frames.map((frame) => {
			const left = Math.max(frame.x - start, 0);
			const width = Math.min(frame.x + frame.width - start, range) - left;
			if (width <= Math.min(frame.width, range) / 100 + SLACK) return undefined;
			fills[frame.level] = (fills[frame.level] ?? 0) + width / range;
			return [left / range, width / range];
		});
		let rows = fills.length;
		while (rows > page.sureRows && !(fills[rows - 1] >= page.leastFill)) rows--;
		let precedesZoomed = zoomed !== undefined && lane.frames.includes(zoomed);
		lane.frames.forEach((frame, i) => {
			const span = frame.level < rows ? spans[i] : undefined;
			precedesZoomed &&= frame !== zoomed;
			frame.node.setAttribute("display", span ? "inline" : "none");
			frame.node.classList.toggle("caller", span !== undefined && precedesZoomed);
			const row = lane.hangs ? frame.level : rows - 1 - frame.level;
			if (span) place(frame, margin + span[0] * room, top + row * page.row, span[1] * room);
		});
		return rows;
	};

	/** @type {() => void} */
	const holdBarsInView = () => {
		const height = svg.viewBox.baseVal.height;
		const hidden = isWholePage ? Math.max(height - scrollY - innerHeight, 0) : 0;
		header.setAttribute("transform", `translate(0 ${isWholePage ? scrollY : 0})`);
		footer.setAttribute("transform", `translate(0 ${height - firstHeight - hidden})`);
	};

	/** Stretches the zoomed frame's range over the page. @type {() => void} */
	const draw = () => {
		const before = svg.viewBox.baseVal.height;
		let top = page.header;
		for (const lane of lanes) top += drawLane(lane, top) * page.row + page.gap;
		const height = top - (lanes.length ? page.gap : 0) + page.footer;
		svg.viewBox.baseVal.height = height;
		svg.setAttribute("height", String(height));
		if (isWholePage && !inverted && !view.around) scrollBy(0, Math.max(height - before, 0));
		holdBarsInView();
		reset.hidden = !zoomed && !view.around;
		around.hidden = !page.summed || !zoomed?.level;
		reverse.hidden = !page.summed;
		reverse.ariaPressed = String(view.reversed);
	};

	/** @type {() => void} */
	const remember = () => {
		const state = {
			reverse: view.reversed ? "1" : "",
			around: view.around,
			zoom: zoomed ? String(frames.indexOf(zoomed)) : "",
			search: query.value,
		};
		const hash = new URLSearchParams(Object.entries(state).filter(([, text]) => text));
		if (isWholePage) history.replaceState(null, "", `${location.href.split("#")[0]}#${hash}`);
	};

	/** @type {(frame?: Frame) => void} */
	const zoom = (frame) => {
		zoomed = frame?.level || frame?.width !== 1 ? frame : undefined;
		draw();
		remember();
	};

	/** The cost of frames that were too thin to be drawn ends in one of its own. @type {() => Stack[]} */
	const listStacks = () => {
		const all = ownLanes[0]?.frames ?? [];
		const rests = new Map(all.map((frame) => [frame, frame.width - frame.self]));
		/** @type {Frame[]} */
		const open = [];
		const paths = all.map((frame) => {
			const caller = open[frame.level - 1];
			if (caller) rests.set(caller, (rests.get(caller) ?? 0) - frame.width);
			open[frame.level] = frame;
			return open.slice(1, frame.level + 1);
		});
		const thin = { ...all[0], forms: Array(3).fill("(too thin to draw)") };
		return all
			.flatMap((frame, i) => [
				{ path: paths[i], width: frame.self },
				{ path: [...paths[i], thin], width: leftOut ? (rests.get(frame) ?? 0) : 0 },
			])
			.filter((stack) => stack.width > 1e-6 * all[0].width);
	};

	/** @type {(frame: Frame) => number[]} */
	const colourOf = (frame) =>
		[1, 3, 5].map((at) => parseInt((frame.rect.getAttribute("fill") ?? "").slice(at, at + 2), 16));

	/**
	 * Sums the stacks as `turn` spells them. A change has the colours of the frames that it is in.
	 * @type {(root: Frame, stacks: Stack[], turn: (path: Frame[]) => Frame[], hangs: boolean) => Lane}
	 */
	const buildLane = (root, stacks, turn, hangs) => {
		/** @type {(like: Frame) => Branch} */
		const sprout = (like) => ({ like, width: 0, colour: [0, 0, 0], children: new Map() });
		const trunk = sprout(root);
		for (const { path, width } of stacks) {
			let branch = trunk;
			for (const frame of [undefined, ...turn(path)]) {
				if (frame && !branch.children.has(frame.forms[0])) branch.children.set(frame.forms[0], sprout(frame));
				branch = (frame && branch.children.get(frame.forms[0])) ?? branch;
				const colour = colourOf((page.changes && path.at(-1)) || branch.like);
				branch.width += width;
				branch.colour = branch.colour.map((sum, i) => sum + width * colour[i]);
			}
		}
		const node = svg.insertBefore(document.createElementNS(SVG, "g"), header);
		node.setAttribute("class", "lane");
		/** @type {Lane} */
		const lane = { node, frames: [], hangs };
		for (const waiting = [{ branch: trunk, x: 0, level: 0 }]; waiting.length; ) {
			const { branch, x, level } = /** @type {(typeof waiting)[0]} */ (waiting.pop());
			const group = node.appendChild(document.createElementNS(SVG, "g"));
			const figures = `${((100 * branch.width) / weight).toFixed(2)}% of ${page.changes ? "both" : "all"}`;
			group.appendChild(document.createElementNS(SVG, "title")).textContent = `${branch.like.forms[0]}\n${figures}`;
			const rect = group.appendChild(/** @type {SVGRectElement} */ (branch.like.rect.cloneNode()));
			rect.setAttribute("fill", `rgb(${branch.colour.map((sum) => sum / branch.width)})`);
			const width = branch.width / trunk.width;
			lane.frames.push({ ...branch.like, node: group, rect, text: null, figures, x, width, level });
			let end = x + width;
			const children = [...branch.children.values()].sort((a, b) => a.width - b.width);
			end -= width - children.reduce((sum, child) => sum + child.width / trunk.width, 0);
			for (const child of children) {
				end -= child.width / trunk.width;
				if (child.width > trunk.width / 2e4) waiting.push({ branch: child, x: end, level: level + 1 });
			}
		}
		return lane;
	};

	/** @type {() => Lane[]} */
	const buildLanes = () => {
		const root = ownLanes[0]?.frames[0];
		if (!page.summed || !root) return ownLanes;
		if (view.reversed) return [buildLane(root, listStacks(), (path) => [...path].reverse(), Boolean(inverted))];
		const middle = ownLanes[0].frames.find((frame) => frame.level && frame.forms[0] === view.around);
		if (!middle) return ownLanes;
		// Recursion counts once: from the outermost call.
		/** @type {(path: Frame[]) => number} */
		const placeIn = (path) => path.findIndex((frame) => frame.forms[0] === view.around);
		const stacks = listStacks().filter(({ path }) => placeIn(path) >= 0);
		const sides = [
			buildLane(middle, stacks, (path) => path.slice(placeIn(path) + 1), Boolean(inverted)),
			buildLane(middle, stacks, (path) => path.slice(0, placeIn(path)).reverse(), !inverted),
		];
		return inverted ? sides.reverse() : sides;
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
			for (const frame of lane.frames) {
				const isMatch = query.value !== "" && frame.level > 0 && matches(frame.forms[0]);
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
		matched.textContent = query.value === "" ? "" : !covered ? "no match" : view.around ? "" : `${share} of all`;
		remember();
	};

	/** @type {(next: Partial<typeof view>, zoomedPlace?: number) => void} */
	const show = (next, zoomedPlace = -1) => {
		view = { reversed: false, around: "", ...next };
		for (const lane of lanes) lane.node.remove();
		lanes = buildLanes();
		if (lanes === ownLanes) view = { reversed: false, around: "" };
		for (const lane of lanes) svg.insertBefore(lane.node, header);
		frames = lanes.flatMap((lane) => lane.frames);
		zoom(frames[zoomedPlace]);
		search();
	};

	/** @type {() => void} */
	const recall = () => {
		const state = new URLSearchParams(location.hash.slice(1));
		query.value = state.get("search") ?? "";
		show({ reversed: state.has("reverse"), around: state.get("around") ?? "" }, Number(state.get("zoom") ?? -1));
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
	const fillWindow = () => {
		if (isWholePage) {
			svg.setAttribute("width", "100%");
			svg.viewBox.baseVal.width = Math.max(svg.getBoundingClientRect().width, 4 * margin);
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
			show({});
		} else if (isFind || (event.key === "/" && event.target !== query)) {
			event.preventDefault();
			query.focus();
			query.select();
		}
	};

	/** @type {(event: Event) => Frame | undefined} */
	const frameAt = (event) => frames.find((frame) => frame.node === /** @type {Node} */ (event.target).parentNode);

	controls.setAttribute("y", "12");
	controls.setAttribute("width", String(CONTROLS_WIDTH));
	controls.setAttribute("height", String(BAR_HEIGHT));
	bar.className = "controls";
	reset.textContent = "Reset";
	around.textContent = "Callers and callees";
	reverse.textContent = "Reverse";
	query.type = "search";
	query.placeholder = "Search (text or regex)";
	query.ariaLabel = "Search";
	bar.append(matched, reset, around, reverse, query);
	controls.append(bar);
	header.append(controls);
	svg.classList.add("live");

	reset.addEventListener("click", () => (zoomed ? zoom() : show({})));
	around.addEventListener("click", () => show({ around: zoomed?.forms[0] }));
	reverse.addEventListener("click", () => show({ reversed: !view.reversed }));
	query.addEventListener("input", search);
	svg.addEventListener("click", (event) => frameAt(event) && zoom(frameAt(event)));
	svg.addEventListener("mouseover", (event) => describe(frameAt(event)));
	describe();
	fillWindow();
	if (isWholePage) {
		svg.style.background = getComputedStyle(header.children[0]).fill;
		if (location.hash) recall();
		addEventListener("hashchange", recall);
		addEventListener("keydown", onKey);
		addEventListener("resize", fillWindow);
		addEventListener("scroll", holdBarsInView);
		// A tall graph opens at its roots, not at the tips of its thinnest towers.
		const roots = lanes[0]?.frames[0].rect.y.baseVal.value ?? 0;
		if (!inverted) addEventListener("load", () => scrollTo(0, roots + 3 * BAR_HEIGHT - innerHeight));
	}
})();
