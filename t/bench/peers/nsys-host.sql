-- The same for `nsys stats -r cuda_api_sum,nvtx_sum`.
SELECT time, calls, time / calls, least, most, value
FROM (SELECT nameId, sum(end - start) AS time, count(*) AS calls, min(end - start) AS least,
             max(end - start) AS most
      FROM CUPTI_ACTIVITY_KIND_RUNTIME GROUP BY nameId)
LEFT JOIN StringIds ON id = nameId
ORDER BY time DESC;

SELECT sum(end - start) AS time, count(*), avg(end - start), min(end - start), max(end - start),
       coalesce(value, text) AS name
FROM NVTX_EVENTS LEFT JOIN StringIds ON id = textId
WHERE eventType IN (59, 60) GROUP BY name
ORDER BY time DESC;
