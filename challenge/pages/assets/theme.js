// The light and the dark theme: the system's, until the reader chooses.
"use strict";

const THEME_KEY = "agent-observer-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** Uses the browser's storage, which a reader may have forbidden. */
function ifStorageAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("themechange"));
}

function restoreTheme() {
  setTheme(ifStorageAllowed(() => localStorage.getItem(THEME_KEY)) ?? (prefersDark.matches ? "dark" : "light"));
}

function toggleTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  ifStorageAllowed(() => localStorage.setItem(THEME_KEY, theme));
  setTheme(theme);
}

prefersDark.onchange = restoreTheme;
byId("theme").onclick = toggleTheme;
restoreTheme();
