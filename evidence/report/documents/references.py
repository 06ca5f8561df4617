"""The works that a methods paragraph may cite, in APA style. Asterisks mark italics."""

# By the citation in the text, in the order of a reference list.
REFERENCES = {
    "Akaike, 1974": (
        "Akaike, H. (1974). A new look at the statistical model identification. *IEEE "
        "Transactions on Automatic Control*, *19*(6), 716–723. "
        "https://doi.org/10.1109/TAC.1974.1100705"
    ),
    "Bartoš et al., 2023": (
        "Bartoš, F., Maier, M., Wagenmakers, E.-J., Doucouliagos, H., & Stanley, T. D. (2023). "
        "Robust Bayesian meta-analysis: Model-averaging across complementary publication bias "
        "adjustment methods. *Research Synthesis Methods*, *14*(1), 99–116. "
        "https://doi.org/10.1002/jrsm.1594"
    ),
    "Becker, 1988": (
        "Becker, B. J. (1988). Synthesizing standardized mean-change measures. *British Journal "
        "of Mathematical and Statistical Psychology*, *41*(2), 257–278. "
        "https://doi.org/10.1111/j.2044-8317.1988.tb00901.x"
    ),
    "Borenstein et al., 2009": (
        "Borenstein, M., Hedges, L. V., Higgins, J. P. T., & Rothstein, H. R. (2009). "
        "*Introduction to meta-analysis*. Wiley. https://doi.org/10.1002/9780470743386"
    ),
    "DerSimonian & Laird, 1986": (
        "DerSimonian, R., & Laird, N. (1986). Meta-analysis in clinical trials. *Controlled "
        "Clinical Trials*, *7*(3), 177–188. https://doi.org/10.1016/0197-2456(86)90046-2"
    ),
    "Duval & Tweedie, 2000": (
        "Duval, S., & Tweedie, R. (2000). Trim and fill: A simple funnel-plot-based method of "
        "testing and adjusting for publication bias in meta-analysis. *Biometrics*, *56*(2), "
        "455–463. https://doi.org/10.1111/j.0006-341X.2000.00455.x"
    ),
    "Egger et al., 1997": (
        "Egger, M., Davey Smith, G., Schneider, M., & Minder, C. (1997). Bias in meta-analysis "
        "detected by a simple, graphical test. *BMJ*, *315*(7109), 629–634. "
        "https://doi.org/10.1136/bmj.315.7109.629"
    ),
    "Glover & Dixon, 2004": (
        "Glover, S., & Dixon, P. (2004). Likelihood ratios: A simple and flexible statistic for "
        "empirical psychologists. *Psychonomic Bulletin & Review*, *11*(5), 791–806. "
        "https://doi.org/10.3758/BF03196706"
    ),
    "Gronau et al., 2017": (
        "Gronau, Q. F., Van Erp, S., Heck, D. W., Cesario, J., Jonas, K. J., & Wagenmakers, E.-J. "
        "(2017). A Bayesian model-averaged meta-analysis of the power pose effect with informed "
        "and default priors: The case of felt power. *Comprehensive Results in Social "
        "Psychology*, *2*(1), 123–138. https://doi.org/10.1080/23743603.2017.1326760"
    ),
    "Hedges, 1981": (
        "Hedges, L. V. (1981). Distribution theory for Glass's estimator of effect size and "
        "related estimators. *Journal of Educational Statistics*, *6*(2), 107–128. "
        "https://doi.org/10.3102/10769986006002107"
    ),
    "Higgins & Thompson, 2002": (
        "Higgins, J. P. T., & Thompson, S. G. (2002). Quantifying heterogeneity in a "
        "meta-analysis. *Statistics in Medicine*, *21*(11), 1539–1558. "
        "https://doi.org/10.1002/sim.1186"
    ),
    "Hurvich & Tsai, 1989": (
        "Hurvich, C. M., & Tsai, C.-L. (1989). Regression and time series model selection in "
        "small samples. *Biometrika*, *76*(2), 297–307. https://doi.org/10.1093/biomet/76.2.297"
    ),
    "Knapp & Hartung, 2003": (
        "Knapp, G., & Hartung, J. (2003). Improved tests for a random effects meta-regression "
        "with a single covariate. *Statistics in Medicine*, *22*(17), 2693–2710. "
        "https://doi.org/10.1002/sim.1482"
    ),
    "Konstantopoulos, 2011": (
        "Konstantopoulos, S. (2011). Fixed effects and variance components estimation in "
        "three-level meta-analysis. *Research Synthesis Methods*, *2*(1), 61–76. "
        "https://doi.org/10.1002/jrsm.35"
    ),
    "Luo et al., 2018": (
        "Luo, D., Wan, X., Liu, J., & Tong, T. (2018). Optimally estimating the sample mean from "
        "the sample size, median, mid-range, and/or mid-quartile range. *Statistical Methods in "
        "Medical Research*, *27*(6), 1785–1805. https://doi.org/10.1177/0962280216669183"
    ),
    "Paule & Mandel, 1982": (
        "Paule, R. C., & Mandel, J. (1982). Consensus values and weighting factors. *Journal of "
        "Research of the National Bureau of Standards*, *87*(5), 377–385. "
        "https://doi.org/10.6028/jres.087.022"
    ),
    "Pustejovsky & Tipton, 2022": (
        "Pustejovsky, J. E., & Tipton, E. (2022). Meta-analysis with robust variance estimation: "
        "Expanding the range of working models. *Prevention Science*, *23*(3), 425–438. "
        "https://doi.org/10.1007/s11121-021-01246-3"
    ),
    "Schwarz, 1978": (
        "Schwarz, G. (1978). Estimating the dimension of a model. *The Annals of Statistics*, "
        "*6*(2), 461–464. https://doi.org/10.1214/aos/1176344136"
    ),
    "Shi et al., 2020": (
        "Shi, J., Luo, D., Weng, H., Zeng, X.-T., Lin, L., Chu, H., & Tong, T. (2020). Optimally "
        "estimating the sample standard deviation from the five-number summary. *Research "
        "Synthesis Methods*, *11*(5), 641–654. https://doi.org/10.1002/jrsm.1429"
    ),
    "Stanley & Doucouliagos, 2014": (
        "Stanley, T. D., & Doucouliagos, H. (2014). Meta-regression approximations to reduce "
        "publication selection bias. *Research Synthesis Methods*, *5*(1), 60–78. "
        "https://doi.org/10.1002/jrsm.1095"
    ),
    "Tipton, 2015": (
        "Tipton, E. (2015). Small sample adjustments for robust variance estimation with "
        "meta-regression. *Psychological Methods*, *20*(3), 375–393. "
        "https://doi.org/10.1037/met0000011"
    ),
    "Tipton & Pustejovsky, 2015": (
        "Tipton, E., & Pustejovsky, J. E. (2015). Small-sample adjustments for tests of "
        "moderators and model fit using robust variance estimation in meta-regression. *Journal "
        "of Educational and Behavioral Statistics*, *40*(6), 604–634. "
        "https://doi.org/10.3102/1076998615606099"
    ),
    "Verhagen & Wagenmakers, 2014": (
        "Verhagen, J., & Wagenmakers, E.-J. (2014). Bayesian tests to quantify the result of a "
        "replication attempt. *Journal of Experimental Psychology: General*, *143*(4), 1457–1475. "
        "https://doi.org/10.1037/a0036731"
    ),
    "Vevea & Hedges, 1995": (
        "Vevea, J. L., & Hedges, L. V. (1995). A general linear model for estimating effect size "
        "in the presence of publication bias. *Psychometrika*, *60*(3), 419–435. "
        "https://doi.org/10.1007/BF02294384"
    ),
    "Viechtbauer, 2005": (
        "Viechtbauer, W. (2005). Bias and efficiency of meta-analytic variance estimators in the "
        "random-effects model. *Journal of Educational and Behavioral Statistics*, *30*(3), "
        "261–293. https://doi.org/10.3102/10769986030003261"
    ),
    "Viechtbauer, 2007": (
        "Viechtbauer, W. (2007). Confidence intervals for the amount of heterogeneity in "
        "meta-analysis. *Statistics in Medicine*, *26*(1), 37–52. "
        "https://doi.org/10.1002/sim.2514"
    ),
    "Viechtbauer & Cheung, 2010": (
        "Viechtbauer, W., & Cheung, M. W.-L. (2010). Outlier and influence diagnostics for "
        "meta-analysis. *Research Synthesis Methods*, *1*(2), 112–125. "
        "https://doi.org/10.1002/jrsm.11"
    ),
    "Wan et al., 2014": (
        "Wan, X., Wang, W., Liu, J., & Tong, T. (2014). Estimating the sample mean and standard "
        "deviation from the sample size, median, range and/or interquartile range. *BMC Medical "
        "Research Methodology*, *14*, 135. https://doi.org/10.1186/1471-2288-14-135"
    ),
}
