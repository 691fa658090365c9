# What one hospital knows and clinsts does not. Each part is optional. See docs/site.md.

# In lower case it matches in any case; otherwise only as written.
abbreviations:
  ambi: ambulating independently
  CVU: cardiovascular unit

# Titles in your note templates that say nothing about the text under them.
headers:
  - Huddle takeaways
  - Blue team rounds

# Never hidden, however often they repeat.
keep_sections:
  - Lines and drains
  - Isolation
