title: Bounded
subtitle: A thread-pool workbook in C
lang: en-GB
description: >-
  How thread pools grow, refuse work and stop. Predict what a pool will do,
  run it on real threads, then read the code that explains what it did.
identifier: urn:uuid:7c0e5a52-3b1f-4d86-9a47-d2f6b81c90e3

# The contents are grouped into these parts. Each runs from the chapter it names to the next part.
parts:
  - { from: "1", title: How a pool grows }
  - { from: "7", title: How it refuses and stops }
  - { from: "11", title: Running a service }
  - { from: "14", title: Going further }
  - { from: A, title: Appendices }

# The front page offers these pages, side by side, above the contents.
shortcuts:
  - { href: A-symptoms.html, title: Symptom index, text: "A pool is misbehaving now. Go from what you see to its cause and cure." }
  - { href: lab.html, title: The live lab, text: "Put a pool under load, drag a stall across it, or size one for your service." }
