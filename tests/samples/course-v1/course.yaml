format: 1
title: Patterns and probability
introduction: Three lessons for **week 5**.
lessons:
  - gibbs
  - corners
  - energy
hidden: [extra]  # for those who finish early
