# The literature, by the words with which a report cites it. A report lists the works that it cites.

Bishop 1995: >-
  Bishop CM. Training with noise is equivalent to Tikhonov regularization. Neural Comput 1995;7:108–116.
  doi:10.1162/neco.1995.7.1.108
Chawla 2002: >-
  Chawla NV, Bowyer KW, Hall LO, Kegelmeyer WP. SMOTE: synthetic minority over-sampling technique. J Artif
  Intell Res 2002;16:321–357. doi:10.1613/jair.953
Chen 2016: >-
  Chen T, Guestrin C. XGBoost: a scalable tree boosting system. Proc 22nd ACM SIGKDD 2016:785–794.
  doi:10.1145/2939672.2939785
Collins 2024: >-
  Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical prediction
  models that use regression or machine learning methods. BMJ 2024;385:e078378. doi:10.1136/bmj-2023-078378
DeLong 1988: >-
  DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver
  operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845. doi:10.2307/2531595
Fine 1999: >-
  Fine JP, Gray RJ. A proportional hazards model for the subdistribution of a competing risk. J Am Stat Assoc
  1999;94:496–509.
Geurts 2006: >-
  Geurts P, Ernst D, Wehenkel L. Extremely randomized trees. Mach Learn 2006;63:3–42.
  doi:10.1007/s10994-006-6226-1
Graf 1999: >-
  Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of prognostic classification schemes
  for survival data. Stat Med 1999;18:2529–2545.
Grambsch 1994: >-
  Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. Biometrika
  1994;81:515–526.
Hanley 1982: >-
  Hanley JA, McNeil BJ. The meaning and use of the area under a receiver operating characteristic (ROC)
  curve. Radiology 1982;143:29–36. doi:10.1148/radiology.143.1.7063747
Harrell 1982: >-
  Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. JAMA
  1982;247:2543–2546.
Hollmann 2025: >-
  Hollmann N, Müller S, Purucker L, et al. Accurate predictions on small data with a tabular foundation
  model. Nature 2025;637:319–326. doi:10.1038/s41586-024-08328-6
Hsieh 2000: >-
  Hsieh FY, Lavori PW. Sample-size calculations for the Cox proportional hazards regression model with
  nonbinary covariates. Control Clin Trials 2000;21:552–560.
Johnson 2007: >-
  Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using empirical Bayes
  methods. Biostatistics 2007;8:118–127. doi:10.1093/biostatistics/kxj037
Kang 2015: >-
  Kang L, Chen W, Petrick NA, Gallas BD. Comparing two correlated C indices with right-censored survival
  outcome: a one-shot nonparametric approach. Stat Med 2015;34:685–703.
Kocak 2023: >-
  Kocak B, Baessler B, Bakas S, et al. CheckList for EvaluAtion of Radiomics research (CLEAR): a
  step-by-step reporting guideline for authors and reviewers endorsed by ESR and EuSoMII. Insights Imaging
  2023;14:75. doi:10.1186/s13244-023-01415-8
Kocak 2024: >-
  Kocak B, Akinci D’Antonoli T, Mercaldo N, et al. METhodological RadiomICs Score (METRICS): a quality
  scoring tool for radiomics research endorsed by EuSoMII. Insights Imaging 2024;15:8.
  doi:10.1186/s13244-023-01572-w
Kursa 2010: >-
  Kursa MB, Rudnicki WR. Feature selection with the Boruta package. J Stat Softw 2010;36(11):1–13.
  doi:10.18637/jss.v036.i11
Lin 1989: >-
  Lin DY, Wei LJ. The robust inference for the Cox proportional hazards model. J Am Stat Assoc
  1989;84:1074–1078.
Lundberg 2017: >-
  Lundberg SM, Lee SI. A unified approach to interpreting model predictions. Adv Neural Inf Process Syst
  2017;30:4765–4774.
Peng 2005: >-
  Peng H, Long F, Ding C. Feature selection based on mutual information: criteria of max-dependency,
  max-relevance, and min-redundancy. IEEE Trans Pattern Anal Mach Intell 2005;27:1226–1238.
  doi:10.1109/TPAMI.2005.159
Ravi 2024: >-
  Ravi N, Gabeur V, Hu YT, et al. SAM 2: segment anything in images and videos. arXiv:2408.00714, 2024.
Riley 2019: >-
  Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable prediction model:
  Part II, binary and time-to-event outcomes. Stat Med 2019;38:1276–1296. doi:10.1002/sim.7992
Riley, part I, 2019: >-
  Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a multivariable prediction model:
  Part I - continuous outcomes. Stat Med 2019;38:1262–1275.
Shrout 1979: >-
  Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater reliability. Psychol Bull
  1979;86:420–428. doi:10.1037/0033-2909.86.2.420
Simon 2011: >-
  Simon N, Friedman J, Hastie T, Tibshirani R. Regularization paths for Cox's proportional hazards model via
  coordinate descent. J Stat Softw 2011;39(5):1–13.
Tustison 2010: >-
  Tustison NJ, Avants BB, Cook PA, et al. N4ITK: improved N3 bias correction. IEEE Trans Med Imaging
  2010;29:1310–1320. doi:10.1109/TMI.2010.2046908
Uno 2007: >-
  Uno H, Cai T, Tian L, Wei LJ. Evaluating prediction rules for t-year survivors with censored regression
  models. J Am Stat Assoc 2007;102:527–537.
van Griethuysen 2017: >-
  van Griethuysen JJM, Fedorov A, Parmar C, et al. Computational radiomics system to decode the radiographic
  phenotype. Cancer Res 2017;77:e104–e107. doi:10.1158/0008-5472.CAN-17-0339
Varma 2006: >-
  Varma S, Simon R. Bias in error estimation when using cross-validation for model selection. BMC
  Bioinformatics 2006;7:91. doi:10.1186/1471-2105-7-91
Vickers 2006: >-
  Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. Med Decis
  Making 2006;26:565–574. doi:10.1177/0272989X06295361
Zou 2005: >-
  Zou H, Hastie T. Regularization and variable selection via the elastic net. J R Stat Soc B 2005;67:301–320.
