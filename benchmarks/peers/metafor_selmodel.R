# Prints the seconds that one selection model of all the file's studies takes, once R has started.
suppressMessages(library(metafor))
d <- escalc("SMD", m1i=mean1, sd1i=sd1, n1i=n1, m2i=mean2, sd2i=sd2, n2i=n2, data=read.csv(commandArgs(TRUE)[1]))
pooled <- rma(yi, vi, data=d, method="ML")
cat(median(replicate(5, system.time(selmodel(pooled, type="stepfun", steps=.025))["elapsed"])))
