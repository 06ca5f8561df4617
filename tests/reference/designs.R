# Makes designs.json: Rscript tests/reference/designs.R > tests/reference/designs.json
suppressMessages(library(metafor))
size <- function(x) list(estimate = as.numeric(x$yi), variance = x$vi)
pooled <- function(x) with(rma(yi, vi, data = x, control = list(threshold = 1e-10)),
  list(estimate = b[1], se = se))
smcr <- function(pre, post, sd, n, r)
  escalc("SMCR", m1i = post, m2i = pre, sd1i = sd, ni = n, ri = r)

five <- expand.grid(n = c(5, 12, 40, 300), top = c(19, 21, 30), given = c("q", "r", "qr"))
five <- transform(five, median = 15,
  q1 = ifelse(given == "r", NA, 12), q3 = ifelse(given == "r", NA, top),
  min = ifelse(given == "q", NA, 4), max = ifelse(given == "q", NA, 3 * top - 30))
convert <- function(test) suppressWarnings(
  conv.fivenum(min, q1, median, q3, max, n, data = five, test = test))
five <- transform(convert(FALSE), skewed = is.na(convert(TRUE)$mean))

bcg <- function(measure) escalc(measure, tpos, tneg, cpos, cneg, data = metadat::dat.bcg)
empty <- function(measure) size(escalc(measure, ai = 0, n1i = 10, ci = 4, n2i = 12))
hr <- conv.wald(out = c(.82, .76, .88, .80), ci.lb = c(.71, .62, .79, .66),
  ci.ub = c(.95, .93, .98, .97), transf = log, check = FALSE)

set.seed(1)
scores <- function(n, pre, post, sds, r) {
  z <- poly(rnorm(n), 2) * sqrt(n - 1)  # exactly uncorrelated, with means 0 and SDs 1
  cbind(pre + sds[1] * z[, 1], post + sds[2] * (r * z[, 1] + sqrt(1 - r^2) * z[, 2]))
}
treated <- scores(30, 10, 14, c(5, 6), .6)
control <- scores(28, 10.5, 11, c(4.6, 4.2), .6)
change <- c(treated %*% c(-1, 1), control %*% c(-1, 1))
group <- rep(1:0, c(30, 28))
gain <- function(two, one) as.numeric(logLik(two) - logLik(one))

cat(jsonlite::toJSON(list(
  metafor = format(packageVersion("metafor")),
  treated = size(smcr(10, 14, 5, 30, .6)), control = size(smcr(10.5, 11, 4.6, 28, .6)),
  log_lr_controlled = gain(lm(change ~ group), lm(change ~ 1)),
  log_lr_alone = gain(lm(change[1:30] ~ 1), lm(change[1:30] ~ 0)),
  medians = five[setdiff(names(five), c("top", "given"))],
  bcg = with(metadat::dat.bcg, data.frame(events1 = tpos, n1 = tpos + tneg,
    events2 = cpos, n2 = cpos + cneg)),
  counts = list(`odds-ratio` = pooled(bcg("OR")), `risk-ratio` = pooled(bcg("RR")),
    `risk-difference` = pooled(bcg("RD"))),
  empty = list(`risk-ratio` = empty("RR"), `risk-difference` = empty("RD")),
  hazard = pooled(hr),
  proportions = pooled(escalc("PLO", xi = c(12, 30, 9), ni = c(40, 75, 50))),
  none_of_20 = size(escalc("PLO", xi = 0, ni = 20)),
  from_p = size(escalc("SMD", pi = -.03, n1i = 25, n2i = 35)),
  paired_from_p = size(escalc("SMCC", pi = .004, ni = 18)),
  from_d = size(escalc("SMD", di = .5, n1i = 30, n2i = 30)),
  from_t = size(escalc("SMD", ti = 2.5, n1i = 20, n2i = 30))
), digits = 10, auto_unbox = TRUE, pretty = 1), "\n")
