function guard(appURL) {
  if (!location.href.startsWith(appURL)) {
    location.replace(appURL);
    return;
  }
  const stay = (event) => {
    const link = event.target.closest?.("a[href]");
    if (link && !String(link.href).startsWith(appURL)) event.preventDefault();
  };
  // On the window, so that the page's own handlers have had their turn.
  addEventListener("click", stay);
  addEventListener("auxclick", stay);
}
