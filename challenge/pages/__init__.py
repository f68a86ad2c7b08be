"""What the HTML pages share, and the page of a comparison."""
