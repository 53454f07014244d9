// plotly's flat charts know nothing of two fingers, so a pinch is taken before they can see it.
export function listenForPinch(element, zoomBy) {
  let span = 0;
  let zooming = false;
  const spanOf = ([one, other]) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

  element.addEventListener(
    "touchstart",
    (event) => {
      if (event.touches.length < 2) return;
      span = spanOf(event.touches);
      event.stopPropagation();
    },
    { capture: true, passive: true },
  );

  addEventListener(
    "touchmove",
    async (event) => {
      if (!span) return;
      event.stopPropagation();
      if (event.touches.length < 2 || zooming) return;
      const before = span;
      span = spanOf(event.touches) || before;
      zooming = true;
      await zoomBy(span / before);
      zooming = false;
    },
    { capture: true, passive: true },
  );

  for (const type of ["touchend", "touchcancel"]) {
    const end = (event) => {
      if (!event.touches.length) span = 0;
      // plotly cancels the end of every touch, and the browser logs an error where it is too late for that.
      if (!event.cancelable) event.preventDefault = () => {};
    };
    addEventListener(type, end, { capture: true });
  }
}
