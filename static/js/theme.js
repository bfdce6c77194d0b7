// Runs before the first paint, so that a chosen theme never flashes the other.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
} catch {
  // Storage is blocked: follow the system's theme.
}
