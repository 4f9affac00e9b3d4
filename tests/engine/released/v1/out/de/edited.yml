de:
  # On the start page
  hello: "Hallo %{name}"
  files:
    one: Onė fɨlė
    other: "%{count} fɨlės"
  long: |
    Twȯ lɨnės
    ȯf tėxt
