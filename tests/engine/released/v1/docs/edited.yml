en:
  # On the start page
  hello: "Hello %{name}"
  files:
    one: One file
    other: "%{count} files"
  long: |
    Two lines
    of text
