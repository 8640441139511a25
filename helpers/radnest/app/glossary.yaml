# The words that a step explains, in this order.
steps:
  columns: [Predictor, Leak, Test set, Size class]
  outcome: [Outcome, Event]
  train: [Predictor, Test set, Cross-validation, Nested, Repeats]
  results: [AUC, 95% interval, Event, Cross-validation, Nested, Test set, Threshold, Steady, Classifier, Image feature,
    Tables 2 and 3]

meanings:
  Predictor: Something that is known before treatment, and that the model may use, such as the age.
  Leak: >-
    A column that gives the outcome away, because it was recorded after treatment. It makes a model look good,
    but the next patient will not have it yet.
  Size class: It is 1 for a tumour of under 4 cm³, 2 from 4 to 10 cm³, and 3 above that.
  Outcome: What became of each patient. Here it has two values, such as progression and no progression.
  Event: The one of the two outcomes whose probability the model gives. It may be the good one or the bad one.
  Image feature: A number that is measured within the outline, and describes its shape, brightness or texture.
  Test set: Patients who are set aside at the start, and whom the finished model is tried on.
  Cross-validation: >-
    The patients are dealt into groups, called folds. Each fold in turn is predicted by a model that was built on
    the others. So everyone is predicted by a model that has not seen them.
  Nested: >-
    Every choice, such as which features to keep, is made afresh without the fold that is to be predicted. That
    keeps the result from flattering the model.
  Repeats: How often the patients are dealt into folds anew. More repeats give a steadier figure, and take longer.
  AUC: >-
    Take one patient with the event and one without. The AUC is how often the model gives the first the higher
    probability: 0.5 is a coin toss, and 1 is perfect.
  95% interval: The range of true values that these patients cannot rule out. More patients make it narrower.
  Threshold: The probability from which the event is the predicted class.
  Steady: >-
    Some outlines are redrawn slightly, as a colleague might draw them. The model counts as steady if that changes
    the predicted class in at most a fifth of the tries. Single probabilities can still move far.
  Classifier: >-
    A method of turning predictors into a probability, such as logistic regression. "By SGD" (stochastic gradient
    descent) is another way of fitting that.
  Tables 2 and 3: These are numbered as in the report, whose Table 1 describes your patients.
