"""A small assignment in which all that a student must not get says SECRET."""

ASSIGNMENT = """---
assignment: name  # SECRET comment
draw:
  beta: 0.2 to 1.2 by 0.01
  row:
    - {pattern: "1010", biases: "[7.25, -8, 8, -8]"}
    - {pattern: "0101", biases: "[-8, 7.25, -8, 8]"}
---
# Sheet one

[//]: # (SECRET remark)

## The sum
Your coupling is $\\beta = <<beta>>$, as in [the course][home].

[home]: https://example.org/course

```figure
name: three-spins
settings: {coupling: <<beta>>}
controls: [offset]
```

```experiment
name: three-pixels
settings: {coupling: <<beta>>}  # SECRET note
views: [links]
numbers: [striped]
claims:
  - z > 7.654321
```

### Question (2 points)
What is Z?

```number
answer: z
tolerance: 0.0123
```
> SECRET feedback

- [ ] 8
  > SECRET slip

### Result
SECRET result: {{z}}.

## The rare image

### Predict
Which is rarer?

- [ ] The image 1100
  > SECRET wrong
- [x] The image <<row.pattern>>
> SECRET right

```experiment
name: tiny-rbm
settings: {pattern: "<<row.pattern>>"}
controls: {visible_bias: any}
views: [probabilities]
numbers: [probability]
goal: probability > 50%
solution: {visible_bias: <<row.biases>>}
```

### Try
Make it common.

### Explain
Why does that work?

> SECRET model
and its lazy second line, SECRET too.
"""
# Of the feedback and the like, the claim, the tolerance and the solution.
SECRETS = "SECRET", "7.654321", "0.0123", "7.25"
