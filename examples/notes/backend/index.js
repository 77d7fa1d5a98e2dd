// Lists and adds the notes of whoever signed in. The API has checked the token.
const { DynamoDBClient, PutItemCommand, QueryCommand } = require("@aws-sdk/client-dynamodb");

const table = new DynamoDBClient({});
const TableName = process.env.NOTES_NAME;

const answer = (statusCode, value) => ({ statusCode, headers: { "content-type": "application/json" }, body: JSON.stringify(value) });

exports.handler = async (request) => {
  const author = { S: request.requestContext.authorizer.jwt.claims.sub };
  if (request.routeKey === "POST /notes") {
    const text = Buffer.from(request.body ?? "", request.isBase64Encoded ? "base64" : "utf8").toString();
    if (text.length === 0 || text.length > 1000) {
      return answer(400, { message: "A note has from 1 to 1000 characters." });
    }
    await table.send(new PutItemCommand({ TableName, Item: { author, written: { S: new Date().toISOString() }, text: { S: text } } }));
  }
  const { Items } = await table.send(new QueryCommand({
    TableName, ConsistentRead: true, KeyConditionExpression: "author = :author", ExpressionAttributeValues: { ":author": author },
  }));
  return answer(200, Items.map((item) => item.text.S));
};
