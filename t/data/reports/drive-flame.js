// Uses a flame graph as a person would, and writes down what the page then shows.
addEventListener("load", () => {
	const svg = document.documentElement;
	const framesNow = () => [...svg.querySelectorAll(".lane > g")];
	const nameOf = (frame) => frame.firstChild.textContent.split("\n")[0];
	const named = (name) => framesNow().find((frame) => nameOf(frame) === name);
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
		framesNow().filter(width).map((f) => `${nameOf(f)}=${Math.round((100 * width(f)) / width(framesNow()[0]))}`);
	const say = (line) => {
		const note = document.createElementNS(svg.namespaceURI, "desc");
		note.textContent = `\nseen ${line.trim()}\n`;
		svg.append(note);
	};

	const press = (text) => [...svg.querySelectorAll("button")].find((button) => button.textContent === text).click();

	if (location.hash) {
		say(`recalled: ${picture().join(" ")}; ${svg.querySelector("output").textContent}`);
		return;
	}
	say(`start: ${picture().join(" ")}`);
	say(`fills the window: ${width(framesNow()[0]) > 0.9 * innerWidth && width(framesNow()[0]) < innerWidth}`);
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
	press("Reverse");
	say(`reverse: ${picture().join(" ")}`);
	point("copy", "click");
	type("main");
	say(`address: ${location.hash}`);
	press("Reverse");
	point("parse", "click");
	press("Callers and callees");
	say(`around: ${picture().join(" ")}`);
});
