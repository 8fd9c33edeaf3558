# The same for both languages. Chapters join by their file names.
format: jb-book
root: index
parts:
  - caption: Arrays
    chapters:
      - glob: "0[0-3]_*"
  - caption: Compiling
    chapters:
      - glob: "0[4-9]_*"
  - caption: Porting
    chapters:
      - glob: "1[0-3]_*"
  - caption: Projects
    chapters:
      - glob: "1[45]_*"
  - caption: Further
    chapters:
      - glob: "1[6-9]_*"
      - glob: "[2-9][0-9]_*"
  - caption: Reference
    chapters:
      - file: cheatsheet
      - file: constructs
      - file: errors
      - file: review
      - file: glossary
      - file: next
      - file: about
