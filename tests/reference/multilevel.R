# Writes multilevel.json: random designs and their fits. Run in this folder: Rscript multilevel.R
suppressMessages({library(metafor); library(clubSandwich); library(jsonlite)})
set.seed(1)

design <- function(clusters, most_samples, most_results, sds, rho) {
  cluster <- rep(seq_len(clusters), sample(most_samples, clusters, replace=TRUE))
  if (clusters == 1) cluster <- rep(1, most_samples)
  sample <- rep(seq_along(cluster), sample(most_results, length(cluster), replace=TRUE))
  d <- data.frame(cluster=cluster[sample], sample, result=seq_along(sample))
  k <- nrow(d)
  d$v <- signif(exp(rnorm(max(sample), -3, 0.8)[sample] + rnorm(k, 0, 0.3)), 3)
  d$a <- round(rnorm(k), 1); d$b <- round(rnorm(max(sample)), 1)[sample]
  d$c <- round(rnorm(clusters), 1)[d$cluster]
  error <- sqrt(d$v) * (sqrt(rho) * rnorm(max(sample))[sample] + sqrt(1 - rho) * rnorm(k))
  d$y <- round(0.3 + 0.1 * d$a + error + rnorm(k, 0, sds[1]) +
               rnorm(max(sample), 0, sds[2])[sample] + rnorm(clusters, 0, sds[3])[d$cluster], 3)
  d
}

fit <- function(d, rho, levels, moderators, method) {
  V <- outer(sqrt(d$v), sqrt(d$v)) * (rho * outer(d$sample, d$sample, "==") + (1 - rho) * diag(nrow(d)))
  # Each of metafor's optimisers sometimes fails or stops short, so take the better of two.
  controls <- list(list(rel.tol=1e-10),
                   list(optimizer="optim", optmethod="Nelder-Mead", reltol=1e-14, maxit=5000))
  fits <- lapply(controls, function(control) tryCatch(suppressWarnings(do.call(rma.mv, list(
    d$y, V, mods=reformulate(c("1", moderators)), data=d, method=method, control=control,
    random=lapply(levels, function(level) as.formula(paste("~ 1 |", level)))))),
    error=function(e) NULL))
  fits <- Filter(Negate(is.null), fits)
  f <- fits[[which.max(sapply(fits, logLik))]]
  found <- list(estimate=I(c(f$beta)), se=I(f$se), variances=I(f$sigma2), q=f$QE)
  if (method == "ML") found$log_likelihood <- c(logLik(f))
  found$intervals <- lapply(seq_along(levels), function(i) {
    if (f$s.nlevels[i] < 4) return(c(NA, NA))
    unname(confint(f, sigma2=i, control=list(tol=1e-9, vc.max=200))$random[1, 2:3])
  })
  top <- d[[if ("cluster" %in% levels) "cluster" else "sample"]]
  if (max(top) > 4) {
    each <- coef_test(f, "CR2", cluster=top)
    found$robust <- list(se=I(each$SE), df=I(each$df_Satt), p=I(each$p_Satt))
    if (length(moderators) > 1) {
      joint <- Wald_test(f, constrain_zero(seq_along(moderators) + 1), "CR2", cluster=top)
      found$joint <- c(joint$Fstat, joint$df_denom, joint$p_val)
    }
  }
  found
}

subsets <- list(c("result", "sample", "cluster"), c("result", "sample"), c("sample", "cluster"),
                c("result", "cluster"), c("result", "sample", "cluster"))
cases <- lapply(1:40, function(i) {
  clusters <- if (i %% 8 == 0) 1 else sample(c(3, 6, 9), 1)
  rho <- sample(c(0, 0.3, 0.6, 0.9), 1)
  d <- design(clusters, if (clusters == 1) 7 else 3, 3, sample(c(0, 0.15, 0.4), 3, replace=TRUE), rho)
  levels <- subsets[[i %% 5 + 1]]
  moderators <- head(c("a", "b", if (clusters > 3) "c"), sample(0:3, 1))
  method <- if (i %% 3 == 0) "ML" else "REML"
  c(list(data=as.list(d[c("cluster", "sample", "y", "v", moderators)]), rho=rho, levels=levels,
         method=method), fit(d, rho, levels, moderators, method))
})
lines <- sapply(cases, toJSON, digits=I(8), auto_unbox=TRUE, na="null")
writeLines(c(sprintf('{"metafor": "%s", "clubSandwich": "%s", "cases": [',
                     packageVersion("metafor"), packageVersion("clubSandwich")),
             paste(lines, collapse=",\n"), "]}"), "multilevel.json")
