// Uses a flame graph as a person would, and writes down what the page then shows.
addEventListener("load", () => {
	const svg = document.documentElement;
	const frames = [...svg.querySelectorAll(".lane > g")];
	const nameOf = (frame) => frame.firstChild.textContent.split("\n")[0];
	const named = (name) => frames.find((frame) => nameOf(frame) === name);
	const width = (frame) => frame.querySelector("rect").getBoundingClientRect().width;
	const point = (name, type) => {
		const box = named(name).querySelector("rect").getBoundingClientRect();
		const target = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
		target.dispatchEvent(new MouseEvent(type, { bubbles: true }));
	};
	const type = (text) => {
		svg.querySelector("input").value = text;
		svg.querySelector("input").dispatchEvent(new Event("input"));
		const matches = [...svg.querySelectorAll(".match")].map(nameOf);
		say(`search ${text}: ${svg.querySelector("output").textContent}: ${matches.join(" ")}`);
	};
	const picture = () =>
		frames.filter(width).map((f) => `${nameOf(f)}=${Math.round((100 * width(f)) / width(frames[0]))}`);
	const say = (line) => {
		const note = document.createElementNS(svg.namespaceURI, "desc");
		note.textContent = `\nseen ${line.trim()}\n`;
		svg.append(note);
	};

	say(`start: ${picture().join(" ")}`);
	say(`fills the window: ${width(frames[0]) > 0.9 * innerWidth && width(frames[0]) < innerWidth}`);
	say(`label: ${named("ns::Tree::balance(int)").querySelector("text").textContent}`);
	point("draw", "mouseover");
	say(`hover: ${svg.querySelector(".footer text").textContent.replace("\u2003", " ")}`);
	point("parse", "click");
	say(`zoom: ${picture().join(" ")}`);
	say(`label: ${named("ns::Tree::balance(int)").querySelector("text").textContent}`);
	svg.querySelector("button").click();
	say(`reset: ${picture().join(" ")}`);
	["parse", "^(copy|draw)$", "tree", "DRAW", "balance(", "a"].forEach(type);
	point("draw", "click");
	dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
	say(`escape: ${picture().length} frames, ${svg.querySelectorAll(".match").length} matches`);
});
