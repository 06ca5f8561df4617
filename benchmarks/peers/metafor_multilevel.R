# Writes metadat's mccurdy2020 to the file named, and prints the time and variances of its fit.
suppressMessages(library(metafor))
d <- metadat::dat.mccurdy2020
write.csv(d[c("article", "sample", "yi", "vi")], commandArgs(TRUE)[1], row.names=FALSE)
fit <- function() rma.mv(yi, vi, random=~1 | article/sample/id, data=d, sparse=TRUE)
found <- fit()
cat(median(replicate(3, system.time(fit())["elapsed"])), format(found$sigma2, digits=10))
