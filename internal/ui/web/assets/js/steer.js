// The forms and buttons that steer a run.
import { addressOf, chosenRun, request } from "./api.js";
import { byId, el, list, setText } from "./dom.js";

const choiceLabels = { answer: "Answer", approve: "Approve", reject: "Reject", retry: "Retry", escalate: "Retry a rung up", skip: "Skip" };
// Choices that cannot be taken back by another click are confirmed first.
const confirmations = {
  skip: (id) => `Count ${id} as finished without building it? What depends on it will start.`,
  stop: () => "Stop the run? `pawl resume` goes on from here.",
};

// orderForm gives a form whose buttons each send the order that orderOf makes of their value.
function orderForm(run, orderOf, ...children) {
  const outcome = el("output");
  const fields = el("fieldset", {}, ...children);
  async function submit(event) {
    event.preventDefault();
    const order = orderOf(event.submitter.value);
    if (order.choice in confirmations && !confirm(confirmations[order.choice](order.task))) return;
    fields.disabled = true;
    const said = await request("steer", { run }, order).then(({ live }) => (live ? "" : "Recorded; `pawl resume` goes on."), (error) => error.message);
    setText(outcome, said);
    fields.disabled = false;
  }
  return el("form", { submit }, fields, outcome);
}

const choiceButton = (value, label, primary) => el("button", { value, class: primary && "primary" }, label);

// taskForm offers a task's choices, and with byHand also takes a person's own work.
export function taskForm({ run, id, choices, byHand }) {
  const buttons = choices.flatMap((choice) => (choice === "retry" ? [choice, "escalate"] : choice));
  const hint = choices.includes("answer") ? "Your answer" : choices.includes("retry") && "A note for the builder (optional)";
  const submitOnEnter = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || buttons[0] !== "answer") return;
    event.preventDefault();
    event.target.form.querySelector("button").click();
  };
  const text = hint && el("textarea", { rows: 1, placeholder: hint, "aria-label": hint, keydown: submitOnEnter });
  const orderOf = (value) => ({ task: id, choice: value === "escalate" ? "retry" : value, escalate: value === "escalate", text: text ? text.value : "" });
  return el("div", {},
    orderForm(run, orderOf, text, buttons.map((value, i) => choiceButton(value, choiceLabels[value], i === 0 && value !== "skip"))),
    byHand && handForm(run, id));
}

function handForm(run, id) {
  const from = el("input", { required: true, placeholder: "A branch or commit with your own work", "aria-label": "A branch or commit with your own work" });
  return orderForm(run, (choice) => ({ task: id, choice, from: from.value }), from, choiceButton("done", "Take it through the gate"));
}

// drawControls draws the choice of run, and the orders to a live one.
export function drawControls(board, runs) {
  const orders = board.live ? [board.state === "paused" || board.held ? "resume" : "pause", "stop"] : [];
  list(byId("controls"), [{ runs }, { run: board.run, orders }], (part) =>
    part.runs
      ? runPicker(runs)
      : orderForm(board.run, (choice) => ({ choice }), orders.map((order) => choiceButton(order, order[0].toUpperCase() + order.slice(1)))));
}

function runPicker(runs) {
  const label = ({ began, plan }) => `${new Date(began).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })} · ${plan}`;
  return el("select", { "aria-label": "Run", change: (event) => location.assign(addressOf("/", { run: event.target.value })) },
    el("option", { value: "" }, "Current run"),
    runs.map((run) => el("option", { value: run.run, selected: run.run === chosenRun }, label(run))));
}
