format: lrbm-rubric
version: 1

title: Sheet 1
lessons: [lesson-v1]
points:
  prediction: 0.5
  right_prediction: 1.5
  answer: 2
  goal: 3
  goal_after_solution: 1
  explanation: 2
steps:
  lesson-v1/a-noisy-digit: {explanation: 5}
late_penalty: 10%
out_of: 20
gradebook: canvas
