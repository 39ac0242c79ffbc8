"use strict";
// The SVG's own clock is the playhead. The sound leads it while there is any.
(() => {
  const byId = (id) => document.getElementById(id);
  const root = document.documentElement;
  const scene = JSON.parse(byId("scene").textContent);
  const { duration, fps, marks } = scene;
  const svg = byId("picture").firstElementChild;
  const scrubber = byId("scrubber");
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const SLACK = 0.001;
  const MOST_DRIFT = 0.08;
  const SKIP = 5;
  const stops = [0, ...marks.map(([, time]) => time), duration];

  /** @type {HTMLAudioElement | null} */
  let audio = null;
  if (scene.sound) {
    const text = atob(scene.sound);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    audio = root.appendChild(new Audio(URL.createObjectURL(new Blob([bytes], { type: "audio/mpeg" }))));
  }

  // A browser spends time on every animation in the document, so what is not about to show waits outside it.
  const LEAD = 1;
  const passing = [...svg.querySelectorAll("animate[attributeName=display]")].map((display) => {
    const [begin, length] = ["begin", "dur"].map((name) => Number(display.getAttribute(name)));
    const values = display.getAttribute("values");
    const [from, to] = [values.startsWith("none") ? begin : 0, values.endsWith("none") ? begin + length : Infinity];
    return { element: display.parentNode, standIn: document.createComment(""), isIn: true, from, to };
  });
  let castAt = -Infinity;
  function cast() {
    if (castAt <= time && time < castAt + LEAD / 2) return;
    castAt = time;
    for (const one of passing) {
      if (one.isIn === (one.from <= time + LEAD && time <= one.to)) continue;
      one.isIn ? one.element.replaceWith(one.standIn) : one.standIn.replaceWith(one.element);
      one.isIn = !one.isIn;
    }
  }

  let time = 0;
  /** Where play will stop, or null while it is paused. @type {number | null} */
  let goal = null;
  let request = 0;
  let showsCaptions = !scene.drawsCaptions;

  /** @param {number} seconds */
  const clock = (seconds) => `${Math.floor(seconds / 60)}:${(Math.floor((seconds % 60) * 10 + SLACK) / 10).toFixed(1).padStart(4, "0")}`;

  /** @param {Element} element @param {string} text */
  function say(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  function show() {
    scrubber.value = time;
    scrubber.setAttribute("aria-valuetext", clock(time));
    byId("ticks").style.setProperty("--done", `${(100 * time) / (duration || 1)}%`);
    say(byId("time"), `${clock(time)} / ${clock(duration)}`);
    const passed = marks.filter(([, at]) => at <= time + SLACK);
    say(byId("slide"), marks.length ? [`${passed.length} / ${marks.length}`, ...passed.slice(-1).map(([name]) => name)].join(" · ") : "");
    const line = showsCaptions && scene.captions.findLast(([start, end]) => start <= time + SLACK && time + SLACK < end);
    say(byId("caption").firstElementChild, line ? line[2] : "");
    byId("play").classList.toggle("playing", goal !== null);
    byId("play").setAttribute("aria-label", goal === null ? "Play" : "Pause");
    byId("captions").setAttribute("aria-pressed", showsCaptions);
    byId("sound").setAttribute("aria-pressed", !audio?.muted);
  }

  /** Pauses at a time. @param {number} seconds */
  function seek(seconds) {
    cancelAnimationFrame(request);
    goal = null;
    time = Math.min(Math.max(Number(seconds) || 0, 0), duration);
    svg.pauseAnimations();
    cast();
    svg.setCurrentTime(time);
    audio?.pause();
    byId("start").hidden = true;
    show();
  }

  /** Plays up to a time, from the start if the playhead is there already. @param {number} [until] */
  function play(until = duration) {
    seek(time < until - SLACK ? time : 0);
    goal = until;
    if (audio) {
      audio.currentTime = time;
      // A browser may refuse sound until it is clicked. The picture plays all the same.
      audio.play().catch(() => {});
    }
    svg.unpauseAnimations();
    request = requestAnimationFrame(advance);
    show();
  }

  function advance() {
    time = svg.getCurrentTime();
    if (audio && !audio.paused && !audio.seeking && Math.abs(audio.currentTime - time) > MOST_DRIFT) {
      svg.setCurrentTime((time = audio.currentTime));
    }
    if (time < goal) {
      cast();
      request = requestAnimationFrame(advance);
      return show();
    }
    const repeats = scene.loops && goal === duration;
    seek(goal);
    if (repeats) play();
  }

  const toggle = () => (goal === null ? play() : seek(time));
  /** @param {number} seconds */
  function jump(seconds) {
    const wasPlaying = goal !== null;
    seek(seconds);
    if (wasPlaying && time < duration) play();
  }
  /** Plays on to the next mark. While playing, or for those who want less motion, it goes there at once. */
  function next() {
    if (!marks.length) return jump(time + SKIP);
    const stop = stops.find((at) => at > time + SLACK);
    if (stop !== undefined) (goal !== null || calm.matches ? seek : play)(stop);
  }
  const previous = () => (marks.length ? seek(stops.findLast((at) => at < time - SLACK) ?? 0) : jump(time - SKIP));
  /** @param {number} frames */
  const step = (frames) => seek((Math.round(time * fps) + frames) / fps);
  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen?.());
  const toggleCaptions = () => ((showsCaptions = !showsCaptions), show());
  const toggleSound = () => audio && ((audio.muted = !audio.muted), show());
  const hasSlides = marks.length > 0 && !audio;

  const buttons = { play: toggle, previous, next, captions: toggleCaptions, sound: toggleSound, full: fullScreen, start: () => play() };
  for (const [id, action] of Object.entries(buttons)) {
    byId(id).onclick = (event) => {
      // After a click, Space is for playing and not for this button.
      if (event.detail) byId(id).blur();
      action();
    };
  }
  byId("previous").hidden = byId("next").hidden = !marks.length;
  byId("captions").hidden = !scene.captions.length;
  byId("sound").hidden = !audio;
  byId("full").hidden = !document.fullscreenEnabled;
  scrubber.max = duration;
  scrubber.oninput = () => seek(scrubber.value);
  for (const [, at] of marks) byId("ticks").appendChild(document.createElement("i")).style.left = `${(100 * at) / (duration || 1)}%`;

  const keys = {
    " ": toggle, k: toggle,
    arrowright: next, arrowdown: next, pagedown: next, enter: next,
    arrowleft: previous, arrowup: previous, pageup: previous, backspace: previous,
    j: () => jump(time - SKIP), l: () => jump(time + SKIP), ",": () => step(-1), ".": () => step(1),
    home: () => seek(0), end: () => seek(duration), f: fullScreen, c: toggleCaptions, m: toggleSound,
  };
  addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    const pressesButton = event.target instanceof HTMLButtonElement && [" ", "Enter"].includes(event.key);
    if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });

  let pressedAt = 0;
  byId("picture").onpointerdown = (event) => (pressedAt = event.clientX);
  byId("picture").onpointerup = (event) => {
    const swipe = event.clientX - pressedAt;
    if (event.button === 0) (swipe > 40 ? previous : swipe < -40 || (hasSlides && time < duration) ? next : toggle)();
  };
  let idling = 0;
  for (const kind of ["pointermove", "pointerdown", "fullscreenchange"]) {
    addEventListener(kind, () => {
      root.classList.remove("idle");
      clearTimeout(idling);
      idling = setTimeout(() => root.classList.add("idle"), 2000);
    });
  }
  // A hidden page gets no frames, so nothing would stop its sound at a mark.
  if (audio) audio.ontimeupdate = () => document.hidden && goal !== null && audio.currentTime >= goal && seek(goal);

  const dress = () => root.classList.toggle("bare", location.hash === "#bare");
  addEventListener("hashchange", dress);
  const isBare = dress();
  window.inbetween = { duration, seek, play, pause: () => seek(time), get time() { return time; }, get paused() { return goal === null; } };

  // It starts at once, unless it has sound or the viewer wants less motion. Then it shows a picture that is worth a look.
  const firstStop = hasSlides && !isBare && !scene.loops ? stops[1] : duration;
  seek(calm.matches && !audio ? firstStop : 0);
  if (audio || calm.matches) {
    byId("start").hidden = duration === 0 || (!audio && (isBare || hasSlides));
  } else if (firstStop > 0) {
    play(firstStop);
  }
  // A browser starts the SVG's clock when the page has loaded, which may be later than all this.
  addEventListener("load", () => goal === null && svg.setCurrentTime(time));
})();
