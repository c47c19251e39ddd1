// The transactions that hold or await the writers' lock.
SHOW TRANSACTIONS YIELD transactionId, metaData, database
WHERE metaData.graphrec = 'writer'
RETURN transactionId
