# The words that a step explains, in this order.
steps:
  columns: [Predictor, Leak, Test set, Size class]
  outcome: [Outcome, Event, Censored, Competing event, Horizon]
  train: [Predictor, Test set, Cross-validation, Nested, Repeats]
  results of yes_no: [AUC, 95% interval, Event, Cross-validation, Nested, Test set, Threshold, Steady, Classifier, Image feature,
    Small model]
  results of time_to_event: [C-index, 95% interval, Censored, Horizon, Risk group, Cross-validation, Nested, Test set,
    Steady, Cox regression, Image feature, Small model]
  results of measurement: [R², 95% interval, Prediction interval, Cross-validation, Nested, Test set, Steady,
    Ridge and elastic net, Image feature, Small model]

meanings:
  Predictor: Something that is known before treatment, and that the model may use, such as the age.
  Leak: >-
    A column that gives the outcome away, because it was recorded after treatment. It makes a model look good,
    but the next patient will not have it yet.
  Size class: It is 1 for a tumour of under 4 cm³, 2 from 4 to 10 cm³, and 3 above that.
  Outcome: What became of each patient. It is a yes or a no, the time until an event, or a measurement.
  Event: The outcome whose probability or risk the model gives. It may be a good one or a bad one.
  Censored: Without the event when last seen. Such a patient counts for as long as they were followed, and no longer.
  Competing event: >-
    Something after which the event cannot happen, as death prevents a later progression. To treat it as censoring
    would make the risks too high.
  Horizon: The time by which the risk is predicted, such as 24 months after treatment.
  Risk group: The half of the patients with the higher predicted risks, or the half with the lower.
  C-index: >-
    Take two patients, of whom one is known to have had the event sooner. The C-index is how often the model gives
    that one the higher risk: 0.5 is a coin toss, and 1 is perfect.
  Cox regression: >-
    The usual model for a time to an event. “Ridge” keeps every predictor with restraint, and “elastic net” keeps a few.
  R²: >-
    The fraction of the differences between patients that the predictions account for. 0 is no better than giving
    everyone the mean, and 1 is perfect. Below 0 is worse than the mean.
  Prediction interval: The range in which the true value lies for about 19 in 20 new patients.
  Ridge and elastic net: Two restrained regressions. The first keeps every predictor, and the second keeps a few.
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
    Unless you gave a second reader's outlines, some are moved by about 1 mm at random; a colleague may differ more.
    The model counts as steady if that changes the predicted class, or moves a value markedly, in at most a fifth of the
    tries. Single predictions can still move far.
  Classifier: >-
    A method of turning predictors into a probability, such as logistic regression. "By SGD" (stochastic gradient
    descent) is another way of fitting that.
  Small model: >-
    A regression on at most five predictors, whose equation is in the manuscript. Image features must still be
    measured from the scan, which radnest does.
