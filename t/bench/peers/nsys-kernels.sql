-- What `nsys stats -r cuda_gpu_kern_sum` asks of an export, less the median and the deviation, for
-- which the sqlite3 shell has no functions.
SELECT time, launches, time / launches, least, most, value
FROM (SELECT demangledName, sum(end - start) AS time, count(*) AS launches, min(end - start) AS least,
             max(end - start) AS most
      FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY demangledName)
LEFT JOIN StringIds ON id = demangledName
ORDER BY time DESC;
