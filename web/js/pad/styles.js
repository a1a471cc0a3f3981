// Plain on purpose: the element takes its font and its colour from the page around it.

export const STYLES = new CSSStyleSheet();
STYLES.replaceSync(`
  :host { display: block; max-width: min(30rem, 85vh); }
  :host([hidden]), [hidden] { display: none; }
  fieldset { display: grid; gap: 0.5em; min-width: 0; margin: 0; padding: 0; border: 0; }
  canvas {
    width: 100%;
    aspect-ratio: 4 / 3;
    border-radius: 3px;
    box-shadow: 0 0 0 1px color-mix(in srgb, currentcolor 50%, transparent);
    cursor: crosshair;
    touch-action: none;
    user-select: none;
    -webkit-user-select: none;
  }
  :disabled canvas { opacity: 0.4; pointer-events: none; }
  .row { display: flex; flex-wrap: wrap; align-items: end; gap: 0.4em; }
  label { display: grid; flex: 1 8em; }
  input, button { box-sizing: border-box; min-width: 0; min-height: 2.4em; font: inherit; }
  input { width: 100%; }
  p { min-height: 1.4em; margin: 0; }
  .signs { display: none; gap: 0.3em; }
  .signs button { flex: 1; }
  @media (pointer: coarse) { .signs { display: flex; } }
`);
