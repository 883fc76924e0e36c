// The last step: where the project stands, and what to commit.

import { button, counted, el, prose } from "./dom.js";
import { pointAt } from "./model.js";

export const endingStep = {
  name: "ending",
  title: "Finish",

  async card(_, page) {
    const end = await page.ask("ending");
    const isRequired = end.review === "required";
    const left = page.left().map(([title, count]) => `${title}: ${count}.`);
    const copy = () => navigator.clipboard.writeText(end.command).then(() => page.say("Copied."));
    pointAt(null);
    return {
      body: [
        el("h2", end.vulnerabilities ? `${end.guarded} of ${counted(end.vulnerabilities, "past vulnerability", "past vulnerabilities")} confirmed against a promise` : "No past vulnerability has tested this model"),
        end.guarded > 0 && el("p.faint", "A pull request that changes the words of those promises fails until someone accepts it."),
        end.no_route > 0 && el("p.note", `No passage fits ${counted(end.no_route, "vulnerability", "vulnerabilities")}, by your ruling.`),
        end.misses.length > 0 && el("p.note.bad", prose(`\`tmbot run\` fails while the model would close ${end.misses.join(", ")}.`)),
        left.length > 0 && [el("h3", "Left for another time"), el("p", left.join(" "))],
        el("h3", "To commit"),
        end.files.length ? el("ul.files", end.files.map((name) => el("li", el("code", name)))) : el("p.faint", "Nothing has changed."),
        end.command && el("pre.command", end.command),
        end.warning && el("p.note.bad", prose(end.warning)),
        el("h3", "Every other edit of the model"),
        el("p", prose(isRequired ? "With `review: required`, it fails a pull request until a maintainer accepts it." : "It gets a neutral check, which can be merged. With `review: required`, it fails until a maintainer accepts it.")),
      ],
      actions: el(
        "div.row",
        !isRequired && button("r", "Require review", () => page.preview("require-review"), ".primary"),
        end.command && button("c", "Copy the command", copy),
        page.isRenewing() && button("a", "Review everything", page.reviewEverything),
        button("q", "End the review", page.stop),
      ),
    };
  },
};
