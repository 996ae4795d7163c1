// The forms and buttons that steer a run.
/** @import { FullBoard } from "./board.js" */
/** @import { Children } from "./dom.js" */
/** @import { Steerable } from "./needs.js" */
/** @import { Order, PastRun } from "./types.js" */
import { addressOf, chosenRun, request } from "./api.js";
import { block, byId, el, listBlocks, setText } from "./dom.js";

/** @type {Record<string, string>} */
const buttonLabels = {
  answer: "Answer",
  approve: "Approve",
  reject: "Reject",
  retry: "Retry",
  escalate: "Retry a rung up",
  skip: "Skip",
};

/**
 * Asks before an order that cannot be taken back by another click.
 * @param {Partial<Order>} order
 */
function confirmed({ choice, task }) {
  if (choice === "skip")
    return confirm(`Count ${task} as finished without building it? What depends on it will start.`);
  if (choice === "stop") return confirm("Stop the run? `pawl resume` goes on from here.");
  return true;
}

/**
 * Gives a form whose buttons each send an order.
 * @param {string} run
 * @param {(value: string) => Partial<Order>} orderOf Makes the order from the button's value.
 * @param {Children} children
 */
function orderForm(run, orderOf, ...children) {
  const outcome = el("output");
  const fields = el("fieldset", {}, ...children);
  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const order = orderOf(/** @type {HTMLButtonElement} */ (event.submitter).value);
    if (!confirmed(order)) return;
    fields.disabled = true;
    const said = await request("steer", { run }, order).then(
      ({ live }) => (live ? "" : "Recorded; `pawl resume` goes on."),
      (error) => error.message,
    );
    setText(outcome, said);
    fields.disabled = false;
  }
  return el("form", { submit }, fields, outcome);
}

/**
 * @param {string} value
 * @param {string} label
 */
const choiceButton = (value, label, primary = false) => el("button", { value, class: primary && "primary" }, label);

/**
 * Offers a task's choices, and with byHand also takes a person's own work.
 * @param {Steerable & { byHand?: boolean }} task
 */
export function taskForm({ run, id, choices, byHand }) {
  const values = choices.flatMap((choice) => (choice === "retry" ? [choice, "escalate"] : choice));
  const buttons = values.map((value, i) => choiceButton(value, buttonLabels[value], i === 0 && value !== "skip"));

  /** @param {KeyboardEvent} event */
  function answerOnEnter(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || values[0] !== "answer") return;
    event.preventDefault();
    buttons[0].click();
  }
  const hint = textHint(choices);
  const text = hint
    ? el("textarea", { rows: 1, placeholder: hint, "aria-label": hint, keydown: answerOnEnter })
    : undefined;

  /** @param {string} value */
  function orderOf(value) {
    const escalate = value === "escalate";
    return { task: id, choice: escalate ? "retry" : value, escalate, text: text?.value ?? "" };
  }
  return el("div", {}, orderForm(run, orderOf, text, buttons), byHand && handForm(run, id));
}

/**
 * Says what a person may write beside these choices, if anything.
 * @param {string[]} choices
 */
function textHint(choices) {
  if (choices.includes("answer")) return "Your answer";
  return choices.includes("retry") ? "A note for the builder (optional)" : "";
}

/**
 * @param {string} run
 * @param {string} id
 */
function handForm(run, id) {
  const hint = "A branch or commit with your own work";
  const from = el("input", { required: true, placeholder: hint, "aria-label": hint });
  const button = choiceButton("done", "Take it through the gate");
  return orderForm(run, (choice) => ({ task: id, choice, from: from.value }), from, button);
}

/**
 * Draws the choice of run, and the orders to a live one.
 * @param {FullBoard} board
 * @param {PastRun[]} runs
 */
export function drawControls(board, runs) {
  const waits = board.state === "paused" || board.held;
  const choices = board.live ? [waits ? "resume" : "pause", "stop"] : [];
  listBlocks(byId("controls"), [block(runPicker, runs), block(runForm, { run: board.run, choices })]);
}

/** @param {{ run: string, choices: string[] }} form */
function runForm({ run, choices }) {
  const buttons = choices.map((choice) => choiceButton(choice, choice[0].toUpperCase() + choice.slice(1)));
  return orderForm(run, (choice) => ({ choice }), buttons);
}

/** @param {PastRun[]} runs */
function runPicker(runs) {
  const options = runs.map(({ run, began, plan }) => {
    const when = new Date(began).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    return el("option", { value: run, selected: run === chosenRun }, `${when} · ${plan}`);
  });
  const picker = el("select", { "aria-label": "Run" }, el("option", { value: "" }, "Current run"), options);
  picker.addEventListener("change", () => location.assign(addressOf("/", { run: picker.value })));
  return picker;
}
