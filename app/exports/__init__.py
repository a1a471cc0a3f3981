"""From a batch to a spreadsheet: pages are collated into sheets, checked, and written out."""
