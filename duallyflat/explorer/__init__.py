"""Any topic in the browser. Python computes everything, and the page only shows it."""
