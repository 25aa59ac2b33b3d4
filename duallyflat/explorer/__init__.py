"""Any topic in the browser. The page shows what Python computes, and knows no topic and no formula."""
