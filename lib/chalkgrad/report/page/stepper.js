// Shows one step at a time, and lights its node and edges in the drawing. The steps themselves are in the page.

function startStepper() {
  const [back, next, position, counter, fit, graph] = ["back", "next", "position", "counter", "fit", "graph"].map(
    (id) => document.getElementById(id),
  );
  const steps = [...document.querySelectorAll(".step")];
  const drawing = graph.querySelector("svg");
  const partsOf = (step) => step.dataset.parts.split(" ").flatMap((id) => document.getElementById(id) ?? []);
  let current = 0;

  function centre(node) {
    const frame = graph.getBoundingClientRect();
    const box = node.getBoundingClientRect();
    graph.scrollTo(
      graph.scrollLeft + box.x + box.width / 2 - frame.x - frame.width / 2,
      graph.scrollTop + box.y + box.height / 2 - frame.y - frame.height / 2,
    );
  }

  function light() {
    for (const part of drawing.querySelectorAll(".node, .edge")) part.classList.remove("forward", "backward", "lit");
    for (const step of steps.slice(0, current + 1)) {
      for (const part of partsOf(step)) part.classList.add(step.dataset.pass);
    }
    const lit = partsOf(steps[current]);
    for (const part of lit) part.classList.add("lit");
    centre(lit[0]);
  }

  function show(index) {
    steps[current].hidden = true;
    current = Math.max(0, Math.min(steps.length - 1, index));
    steps[current].hidden = false;
    position.value = current;
    counter.textContent = `${current + 1} of ${steps.length}`;
    back.setAttribute("aria-disabled", current === 0);
    next.setAttribute("aria-disabled", current === steps.length - 1);
    if (drawing) light();
  }

  // A click goes to the node's step in the present pass; a second click, to its step in the other.
  function visit(node) {
    const visits = steps.filter((step) => partsOf(step)[0] === node && step !== steps[current]);
    const chosen = visits.find((step) => step.dataset.pass === steps[current].dataset.pass) ?? visits[0];
    if (chosen) show(steps.indexOf(chosen));
  }

  position.max = steps.length - 1;
  position.addEventListener("input", () => show(Number(position.value)));
  back.addEventListener("click", () => show(current - 1));
  next.addEventListener("click", () => show(current + 1));
  graph.addEventListener("click", (event) => visit(event.target.closest(".node")));
  fit.hidden = !drawing;
  fit.addEventListener("click", () => {
    fit.setAttribute("aria-pressed", graph.classList.toggle("whole"));
    light();
  });
  document.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(current + move);
  });
  if (drawing) {
    const { width, height } = drawing.viewBox.baseVal;
    // In ems, the drawing grows with the text on a large screen.
    graph.style.setProperty("--width", `${width / 15}em`);
    graph.style.setProperty("--ratio", width / height);
  }
  show(0);
}

startStepper();
