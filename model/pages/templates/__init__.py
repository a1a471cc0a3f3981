"""Laying a template over a page: keypoints, then the flow of the print, then the evidence."""
