# Writes selection.json: metafor's three-parameter selection model for the sample data, and for
# simulated literatures, which are stored with their fits. Run in this folder: Rscript selection.R
suppressMessages({library(metafor); library(jsonlite)})
red <- escalc("SMD", m1i=mean1, sd1i=sd1, n1i=n1, m2i=mean2, sd2i=sd2, n2i=n2,
              data=read.csv("../../sample_db/red-attraction.csv"))
fit <- function(y, v) {
  side <- if (rma(y, v)$beta < 0) "less" else "greater"
  plain <- rma(y, v, method="ML", control=list(threshold=1e-12, maxiter=10000))
  f <- suppressWarnings(selmodel(plain, type="stepfun", steps=0.025, alternative=side,
                                 control=list(reltol=1e-15, maxit=10000)))
  list(estimate=c(f$beta), se=f$se, p=f$pval, tau2=f$tau2, weight=f$delta[2],
       weight_se=f$se.delta[2], lrt=f$LRT, lrt_p=f$LRTp)
}
literature <- function(k, mean, tau, weight, unit=1) {
  v <- round(runif(40 * k, 0.01, 0.2), 3); y <- round(rnorm(40 * k, mean, sqrt(v + tau^2)), 3)
  kept <- head(which(sign(mean) * y > 1.96 * sqrt(v) | runif(40 * k) < weight), k)
  y <- y[kept] * unit; v <- v[kept] * unit^2
  list(y=y, v=v, fit=fit(y, v))
}
set.seed(1)
write_json(list(
  metafor=as.character(packageVersion("metafor")),
  sample=lapply(split(red, red$effect), function(d) fit(d$yi, d$vi)),
  simulated=list(negative=literature(25, -0.3, 0.3, 0.2), unselected=literature(40, 0.4, 0.2, 1),
                 homogeneous=literature(12, 0.3, 0, 0.3), raw=literature(30, 0.2, 0.3, 0.1, 10))
), "selection.json", digits=10, auto_unbox=TRUE, pretty=TRUE)
