// Enlarging a figure, and stepping through its frames or slides.
const viewer = byId("viewer");
const LEAST_ENLARGEMENT = 1.4; // A figure that the window cannot hold at this size scrolls.
const READABLE_WIDTH = 676; // pixels, to which even a phone enlarges a figure as wide as a page
const STEP_MILLISECONDS = 700;
let enlargedId = null;

function enlarge(article) {
  const small = article.querySelector(".picture img");
  const room = viewer.querySelector("div");
  const image = small.cloneNode();
  image.loading = "eager";
  enlargedId = article.id;
  viewer.querySelector("p").textContent = article.querySelector("h3").textContent;
  room.replaceChildren(image);
  if (!viewer.open) viewer.showModal();
  room.focus();
  const [width, height] = ["width", "height"].map((side) => Number(small.getAttribute(side)));
  const fitting = 0.97 * Math.min(room.clientWidth, (room.clientHeight * width) / height);
  const readable = Math.min(width, READABLE_WIDTH);
  image.style.width = `${Math.max(fitting, readable, LEAST_ENLARGEMENT * small.clientWidth)}px`;
}

on("click", ".picture", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return; // These open the file, as on any link.
  event.preventDefault();
  enlarge(link.closest("article"));
});
on("click", "#viewer div", () => viewer.close());

on("keydown", "#viewer", (_, event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const figures = all("article:not([hidden]):has(.picture)");
  const next = figures[figures.indexOf(byId(enlargedId)) + step];
  if (next) enlarge(next);
});

viewer.addEventListener("close", () => byId(enlargedId)?.querySelector(".picture")?.focus());

// An animation's frames are stacked in one image, and each slide is a file.
function showStep(slider) {
  const animation = slider.closest(".animation");
  if (animation) {
    animation.querySelector("img").style.objectPosition = `0 ${(100 * slider.value) / slider.max}%`;
    return;
  }
  const slides = slider.closest(".slides").dataset.slides.split(" ");
  slider.closest(".shown").querySelector(".picture img").src = slides[slider.value];
}

on("input", ".stepper input", showStep);
on("click", ".stepper button", (button) => (button.ariaPressed = button.ariaPressed !== "true"));

setInterval(() => {
  for (const slider of all(".stepper:has([aria-pressed='true']) input")) {
    slider.value = (slider.valueAsNumber + 1) % (Number(slider.max) + 1);
    showStep(slider);
  }
}, STEP_MILLISECONDS);
