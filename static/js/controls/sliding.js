// A slider that a finger can scroll past. Browsers move the thumb at the first touch, before they know the gesture.
const SLOP = 6; // Pixels that a finger may move and still be tapping.

export function onSlide(slider, handler) {
  let touch = null; // A finger whose intent is not yet known.
  const commit = () => {
    const { wanted } = touch;
    touch = null;
    if (wanted === undefined) return;
    slider.value = wanted;
    handler();
  };
  slider.addEventListener("pointerdown", ({ pointerType, clientX, clientY }) => {
    touch = pointerType === "mouse" ? null : { clientX, clientY, value: slider.value };
  });
  slider.addEventListener("input", () => {
    if (touch) [touch.wanted, slider.value] = [slider.value, touch.value];
    else handler();
  });
  slider.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (touch && Math.abs(clientX - touch.clientX) > Math.max(SLOP, Math.abs(clientY - touch.clientY))) commit();
  });
  slider.addEventListener("pointerup", () => touch && commit());
  // A scroll ends with no pointerup.
  for (const type of ["touchend", "touchcancel"]) slider.addEventListener(type, () => (touch = null));
}
