// Each method throws while its condition does not hold, and the driver tries again.
function locate(query) {
  const implicitRoles = {
    button: "button, summary, input[type=button], input[type=submit]",
    checkbox: "input[type=checkbox]",
    combobox: "select",
    dialog: "dialog",
    heading: "h1, h2, h3, h4, h5, h6",
    link: "a[href]",
    listitem: "li",
    main: "main",
    navigation: "nav",
    radio: "input[type=radio]",
    region: "section",
    textbox: "textarea, input:not([type]), input[type=text]",
  };
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().toLowerCase();
  const wanted = tidy(query.text);

  function* elements(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }
  const visible = (element) => element.getClientRects().length > 0 && getComputedStyle(element).visibility === "visible";
  const hasRole = (element) =>
    element.hasAttribute("role")
      ? element.getAttribute("role") === query.role
      : query.role in implicitRoles && element.matches(implicitRoles[query.role]);
  const label = (element) =>
    element.getAttribute("aria-labelledby")?.split(" ").map((id) => document.getElementById(id)?.textContent).join(" ") ||
    element.getAttribute("aria-label") ||
    element.labels?.[0]?.textContent ||
    element.getAttribute("placeholder");
  const innermost = (element) => ![...element.children].some((child) => tidy(child.textContent).includes(wanted));
  const nameOf = {
    role: (element) => (hasRole(element) ? label(element) || element.innerText || element.title : null),
    label,
    text: (element) => (innermost(element) ? element.textContent : null),
  }[query.by];

  const matches = [...elements(document.body)].filter((element) => {
    const name = nameOf(element);
    return name != null && tidy(name).includes(wanted) && visible(element);
  });
  const found = () => {
    if (matches.length === 0) throw new Error("there is no such element");
    const inDialog = matches.filter((element) => element.closest("[role=dialog]"));
    const nearest = inDialog.length > 0 ? inDialog : matches;
    return nearest.find((element) => tidy(nameOf(element)) === wanted) ?? nearest[0];
  };
  const centre = (element) => {
    const box = element.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  };

  return {
    text: () => found().innerText ?? "",
    absent() {
      if (matches.length > 0) throw new Error("it is still there");
    },
    async point() {
      const element = found();
      if (element.closest(":disabled, [aria-disabled=true]")) throw new Error("it is disabled");
      element.scrollIntoView({ block: "nearest", inline: "nearest" });
      const before = centre(element);
      await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
      const { x, y } = centre(element);
      if (x !== before.x || y !== before.y) throw new Error("it is moving");
      if (!element.contains(element.getRootNode().elementFromPoint(x, y))) throw new Error("it is covered");
      return { x: Math.round(x * devicePixelRatio), fromBottom: Math.round((innerHeight - y) * devicePixelRatio) };
    },
  };
}
