# Makes effect_sizes.json: Rscript tests/reference/effect_sizes.R > tests/reference/effect_sizes.json
suppressMessages({library(BayesFactor); library(pwr)})
ends <- function(cdf, range) sapply(c(.975, .025), function(p) {
  if (cdf(range[1]) < p) range[1] else suppressWarnings(uniroot(function(x) cdf(x) - p, range, tol = 1e-12)$root)
})
bf <- function(x) extractBF(x, logbf = TRUE)$bf
set.seed(1)
pair <- MASS::mvrnorm(46, c(0, 0), matrix(c(1, .39, .39, 1), 2), empirical = TRUE)
se <- sqrt(5.63^2 / 100 + 4.83^2 / 100)
cat(jsonlite::toJSON(list(
  versions = sapply(c("BayesFactor", "pwr"), function(p) format(packageVersion(p)), simplify = FALSE),
  d = ends(function(x) pt(2.1, 38, x), c(-5, 9)) / sqrt(10),
  dz = ends(function(x) pt(-2.5, 19, x), c(-9, 5)) / sqrt(20),
  glass = ends(function(x) pt(5 / se, 99, x), c(0, 12)) * se / 4.83,
  eta_noncentrality = ends(function(x) pf(6.2, 3, 36, x), c(0, 90)),
  r = as.numeric(cor.test(pair[, 1], pair[, 2])$conf.int),
  correlation_log_bf = bf(correlationBF(pair[, 1], pair[, 2], rscale = 1)),
  common_log_bf = bf(meta.ttestBF(c(2.1, -0.4, 3.06), c(11, 40, 27), c(11, 35, 28))),
  d33_paired_12 = pwr.t.test(n = 12, power = 1 / 3, type = "paired")$d
), digits = 10, auto_unbox = TRUE, pretty = TRUE), "\n")
