"""The HTML report. Only draw.py needs matplotlib, and only page.py needs Jinja2."""
