# The words of the lessons, under the names of their experiments. In an explanation or a task, <b> and <i>
# mark bold and italic type.

features:
  label: Features
  title: What a feature sees
  question: Can a feature change when the tumour has not?
  explanation:
    - >-
      A feature is one number that describes the outline, the intensities inside it, or their pattern (the
      <i>texture</i>). Before texture is measured, intensities are sorted into grey levels. The <i>bin
      width</i> says how wide one level is.
  tasks:
    - >-
      Make the patches larger. The very same intensities now lie in other places. Which features notice?
    - >-
      Go back to the start, and add lobulation. Which features notice that most?
    - >-
      Go back to the start, and change only the bin width.
  check: >-
    Your tumours have a texture contrast of about 30. A paper says that tumours above 10 respond. Will
    yours?
  answer: >-
    You cannot tell. At the start, this tumour's contrast is 29. Raise the bin width from 25 to 50, and it
    falls to a quarter of that, which is under 10. Voxel size and the scaling of intensities matter too. A
    cut-off holds only with the settings that it was found with, which is why a radnest model carries its
    settings with it.

boxes:
  label: Boxes
  title: Box counting
  question: What is a tumour's fractal dimension, and how firm is it?
  explanation:
    - >-
      Cover the tumour with boxes and count them. Halve the boxes and count again. A flat sheet needs 4
      times as many (2²) and a solid block 8 times (2³). That power is the <i>fractal dimension</i>. A solid
      ball would reach 3 with tiny boxes, but a scan has nothing smaller than a voxel. The upper pictures
      show one slice, but the boxes are cubes and are counted in 3D.
  tasks:
    - >-
      Make the tumour smaller, down to 5 mm. How many points hold the line up?
    - >-
      Take the smooth ball from 10 mm to 60 mm. Its shape stays the same. Does its dimension?
    - >-
      Go from 16 mm to 17 mm, and watch the largest boxes. Why does the dimension drop?
    - >-
      Go back to the start, and add lobulation. Does the more complex outline get the higher dimension?
  check: >-
    Responders have a lower fractal dimension. Are their tumours less complex?
  answer: >-
    Not necessarily. Between one voxel and half the tumour there is room for only a few sizes of box, here
    two to six. With so few, the dimension of a smooth ball rises with its size on the whole, and drops
    whenever the ball spills into another row of the largest boxes. Lobes lower it more often than they
    raise it. So the responders' tumours may only be smaller. Ask whether the feature adds anything to
    volume. radnest's default workflow averages over every position of the grid, which steadies the number
    but does not free it from size.

log_time:
  label: Log time
  title: Why volume change is divided by log time
  question: One tumour is 30% smaller after one year, another after eight. Did they respond equally well?
  explanation:
    - >-
      Patients are followed for different lengths of time, and tumours may go on shrinking. Each dot is a
      tumour at its last scan. Those under the line count as responders. All three rules ask for the same
      shrinkage at four years.
  tasks:
    - >-
      Under each picture, compare the responders at short and at long follow-up. Which rule favours whom?
    - >-
      Change how the tumours shrink. Is log time still the fairest?
  check: >-
    A study counts 40% shrinkage as a response, whenever it is seen. Its test set is the patients treated
    last. What goes wrong?
  answer: >-
    They have had the least time to shrink, so good responders among them are called failures. The model may
    even learn the year of treatment, through a change of scanner. Dividing by log time repairs this only if
    tumours really shrink fast at first and then more slowly, so radnest also reports how well follow-up
    alone predicts the outcome.

leakage:
  label: Leakage
  title: Leakage
  question: Can random numbers predict who responds?
  explanation:
    - >-
      The <b>AUC</b> is the chance that a responder scores higher than a non-responder: 0.5 is a coin toss
      and 1 is perfect. In <b>cross-validation</b> the patients are split into five <i>folds</i>. A model is
      built on four and tested on the fifth, in turn.
    - >-
      Two steps are often done once, before the split: choosing the best features, and <b>SMOTE</b>, which
      makes extra responders by blending real ones. Either lets the test patients shape the model. That is
      <i>leakage</i>. The wrong ways below are for this lesson only: no radnest study can run them.
  tasks:
    - >-
      Try a few draws of patients. The right way wanders around 0.5, sometimes by as much as 0.2. Do the
      wrong ones?
    - >-
      Lower the number of noise features, then raise the number of patients. Does the leak go away?
    - >-
      Under <b>Data</b>, choose your own study or table.
  check: >-
    “We selected 20 of 1,000 features by their p values, then validated the model by 5-fold cross-validation
    (AUC 0.88).” What do you ask the authors?
  answer: >-
    Whether the features were selected anew inside each fold. As written they were not, and pure noise gives
    such an AUC. Every step that learns from patients must be done without those on whom the model is
    tested.

nesting:
  label: Nesting
  title: Nested validation, fold by fold
  question: How can you try several settings, and still get a fair test?
  explanation:
    - >-
      Choosing a setting, such as the number of features, is learning too. So one fold is locked away first.
      The other patients run a cross-validation of their own, the <i>inner</i> one, to choose the setting.
      Only the finished model meets the locked fold. At the start, 5 of the 150 features are real.
  tasks:
    - >-
      Step through the five outer folds. Is the same number of features chosen each time?
    - >-
      Stay at fold 5, and set the AUC of a real feature to 50, so that all are noise. Which marks stay high,
      and which scatter around 0.5?
    - >-
      Try a few draws of patients. How far can luck alone take the nested AUC from 0.5?
  check: >-
    Five folds give five different models. Which one is used for the next patient?
  answer: >-
    None of them. They test the recipe. The same recipe is then run once more on all these patients, and
    that model is used. The nested AUC estimates how well it will do. It is a fair estimate, but with 120
    patients a rough one.

consensus:
  label: Vote
  title: One selector, or a vote of five
  question: If a feature is chosen every time, is it real?
  explanation:
    - >-
      A <i>selector</i> is a method for picking features. radnest lets five of them vote, in each of five
      folds. A feature's <b>stability</b> adds up its votes in the folds where it was kept, so 25 is the
      most. Here the names give away which features are real, but the selectors cannot read them.
  tasks:
    - >-
      Which selector lets in the least noise? What does that cost?
    - >-
      Ask for five votes, and then for one.
    - >-
      Set the AUC of a real feature to 50, so that all are noise. How steady does the best one look? Try a
      few draws of patients.
  check: >-
    A feature has a stability of 22 out of 25. Is it a biomarker?
  answer: >-
    Not yet. Strong features do tend to come out on top, but at the start a feature of pure noise reaches
    25. The folds share most of their patients, so a chance pattern in this cohort turns up in all of them,
    and the selectors tend to fall for the same one. A vote spares you from betting on one method. Only new
    patients can confirm a feature.

luck:
  label: Luck
  title: The luck of a small test set
  question: A model scores 0.85 on 30 new patients. How good is it?
  explanation:
    - >-
      Here every model is equally good, and nothing leaks. The same study is done 1,000 times, each with its
      own test patients. In the upper picture, one model is named in advance. In the lower, several related
      models are tried on the test set and the best is reported.
  tasks:
    - >-
      With 30 patients, how far apart can two honest studies of the same model be?
    - >-
      How many patients does it take for 95% of the studies to land within 0.1 of the truth?
    - >-
      Go back to the start, and set the true AUC to 50, a useless model. What does the best of 20 score?
  check: >-
    A table shows 20 models on a test set of 30 patients, with AUCs from 0.68 to 0.84. Which would you use,
    and what would you expect of it?
  answer: >-
    The table cannot say. Equally good models spread that widely by luck alone, and the top row owes part of
    its lead to that luck. Expect less than 0.84. Name the model before the test set is opened, as radnest
    does, and read its interval.

thresholds:
  label: Thresholds
  title: Thresholds, calibration and net benefit
  question: Can a model with a good AUC do harm?
  explanation:
    - >-
      The AUC says only whether patients are ranked well. To act, you need a <b>threshold</b>: the
      probability from which you would treat. And the probabilities must be <b>calibrated</b>: of 100
      patients who are told 40%, about 40 should have the event. In the first picture, that is the dotted
      line.
    - >-
      <b>Net benefit</b> counts the patients rightly treated, less those treated in vain, weighted as your
      threshold implies. A useful model beats both treating everyone and treating nobody. The red line is
      your threshold.
  tasks:
    - >-
      Compare the first two rows of the table. What is the same, and what is not?
    - >-
      Move the threshold. Whom do you gain, and whom do you lose?
    - >-
      At which thresholds does the model as it comes do worse than treating nobody? And if its probabilities
      are right?
  check: >-
    You would accept four needless early scans to catch one growing tumour. What is your threshold?
  answer: >-
    20%: one in five of those scanned. The threshold comes from the harms and benefits, not from the data.
    The “optimal” cut-off in most papers (Youden's) only makes sensitivity plus specificity as large as it
    can be.

shap_values:
  label: SHAP
  title: Reading SHAP
  question: Why did the model say that about this patient?
  explanation:
    - >-
      A <b>SHAP value</b> says how far one feature pushed one patient's prediction away from the average. In
      the first picture each dot is a patient. Its place is the push, and its colour says whether the
      patient's value was low or high. The second picture follows one patient. In truth, only volume and
      skewness decide who responds here.
  tasks:
    - >-
      Read the top row. Do large tumours respond more often, or less?
    - >-
      Step through a few patients. Find one whose features pull in opposite directions.
    - >-
      In practice, bigger tumours get lower doses. Move the second slider to 95, and watch the dose.
  check: >-
    With the second slider at 95, high doses lie on the side of response. Should you give the next patient
    more?
  answer: >-
    Not on this evidence. Here the dose does nothing at all, yet the more closely it goes with size, the
    more credit it gets. SHAP explains the model, not the tumour. Only a study designed for it can tell what
    a change of dose would do.

censoring:
  label: Censoring
  title: Patients who have not progressed yet
  question: A patient is well after one year, and the study closes. Is that a success?
  explanation:
    - >-
      A patient whose follow-up ends before any progression is <b>censored</b>. You could count such patients
      as cured, or leave them out. <b>Kaplan-Meier</b> does neither: it counts each for as long as they were
      followed. Here the patients are invented, so we also know what happened afterwards.
    - >-
      A feature can give away the year of treatment, as when scanners improve. The <b>AUC</b> compares
      patients who were seen to progress with all the others. <b>Harrell's C</b> compares each only with
      those who were still followed, and well, at that time. For both, 0.5 is a coin toss.
  tasks:
    - >-
      Which way gives too low a risk, and which too high? Go from 1 year since treatment to 8.
    - >-
      The feature says nothing about the tumour. Which of its two scores shows that? Try a few draws.
    - >-
      Let follow-up also end just before progression. Can Kaplan-Meier still find the truth?
  check: >-
    “We left out patients who were well but had under five years of follow-up. Of the rest, 55% progressed
    within five years.” What do you tell your next patient?
  answer: >-
    That the risk is probably lower. Of the patients treated lately, those who progressed were kept and those
    who did well were not. Ask for the Kaplan-Meier curve, and for why patients were lost: it is right only
    if they fare like those who stayed. In radnest, choose a time to an event as the outcome when follow-up
    differs between patients.
