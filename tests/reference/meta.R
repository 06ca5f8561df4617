# Writes meta.json from sample_db. Run in this folder: Rscript meta.R
suppressMessages({library(metafor); library(jsonlite)})
red <- escalc("SMD", m1i=mean1, sd1i=sd1, n1i=n1, m2i=mean2, sd2i=sd2, n2i=n2,
              data=read.csv("../../sample_db/red-attraction.csv"))
d <- red[red$effect == "red-attraction-males", ]
tight <- list(threshold=1e-12, maxiter=10000, tol=1e-12)
fit <- function(...) rma(yi, vi, data=d, control=tight, ...)
methods <- c(reml="REML", ml="ML", dl="DL", pm="PM", common="EE")

regressions <- lapply(methods, function(m) {
  wald <- fit(mods=~preregistered + date, method=m, btt=2:3)
  knha <- suppressWarnings(fit(mods=~preregistered + date, method=m, btt=2:3, test="knha"))
  list(estimate=c(wald$beta), se=wald$se, p=wald$pval, tau2=wald$tau2, i2=wald$I2, q=wald$QE,
       qm=wald$QM, qm_p=wald$QMp, knha_se=knha$se, knha_p=knha$pval, f=knha$QM, f_p=knha$QMp)
})
left_out <- lapply(methods, function(m) {
  each <- leave1out(fit(method=m)); inf <- influence(fit(method=m))
  list(estimate=each$estimate, se=each$se, q=each$Q, i2=each$I2, tau2=inf$inf$tau2.del,
       weight=inf$inf$hat, residual=inf$inf$rstudent, dffits=inf$inf$dffits,
       cooks_distance=inf$inf$cook.d, covariance_ratio=inf$inf$cov.r, influential=inf$is.infl)
})
filled <- lapply(methods, function(m) {
  f <- trimfill(fit(method=m)); list(filled=f$k0, side=f$side, estimate=c(f$beta), se=f$se)
})
ratios <- lapply(c(date=~date, continent=~continent), function(mods) {
  both <- fitstats(fit(method="ML"), fit(mods=mods, method="ML")); gap <- (both[, 1] - both[, 2]) / 2
  list(none=gap[2], aic=gap[3], bic=gap[4], aicc=gap[5])
})
levels <- predict(fit(mods=~preregistered), newmods=0:1)
knha <- predict(fit(test="knha"))
write_json(list(
  metafor=as.character(packageVersion("metafor")),
  regression=regressions, influence=left_out, trim_and_fill=filled, moderator_log_lr=ratios,
  i2_ci=unname(confint(fit(), control=list(tol=1e-12))$random[3, 2:3]), q_p=fit()$QEp,
  by_preregistered=list(estimate=levels$pred, se=levels$se), r2=fit(mods=~preregistered)$R2,
  knapp_hartung_prediction=c(knha$pi.lb, knha$pi.ub)
), "meta.json", digits=10, auto_unbox=TRUE, pretty=TRUE)
