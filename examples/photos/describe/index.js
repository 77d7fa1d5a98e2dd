// Tells the queue of each object that was put in the bucket. Lambda's runtime has the SDK.
const { SQSClient, SendMessageCommand } = require("@aws-sdk/client-sqs");

const sqs = new SQSClient({});

exports.handler = async (event) => {
  for (const { s3 } of event.Records) {
    const name = decodeURIComponent(s3.object.key.replaceAll("+", " "));
    const photo = { name, size: s3.object.size, url: `s3://${s3.bucket.name}/${name}` };
    await sqs.send(new SendMessageCommand({ QueueUrl: process.env.INBOX_URL, MessageBody: JSON.stringify(photo) }));
  }
};
