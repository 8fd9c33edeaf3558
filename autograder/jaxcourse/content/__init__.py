"""The course itself: a folder for each chapter, with its spec, its picture and their words."""
