AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: An example consumer of bytesaw's events.

Parameters:
  EventBusName:
    Type: String
    Description: The bytesaw stack's output of the same name.
  OutputBucket:
    Type: String
    Description: The bytesaw stack's output of the same name.

Resources:
  Rule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !Ref EventBusName
      EventPattern:
        source: [bytesaw]
        detail-type:
          [transaction.processed.v2, fragment.processed.v2, piece.processed.v1, file.processed.v2, file.failed.v2]
      Targets:
        - Id: queue
          Arn: !GetAtt Queue.Arn
          DeadLetterConfig:
            Arn: !GetAtt DeadLetters.Arn

  # The queue absorbs a large file's burst of events, and sets the pace of the loads.
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetters.Arn
        maxReceiveCount: 10

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref Queue, !Ref DeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: [!GetAtt Queue.Arn, !GetAtt DeadLetters.Arn]
            Condition:
              ArnEquals: {aws:SourceArn: !GetAtt Rule.Arn}

  Ledger:
    Type: AWS::Serverless::SimpleTable

  Warehouse:
    Type: AWS::S3::Bucket

  Consumer:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: .
      Handler: handler.handler
      Runtime: python3.13
      Architectures: [arm64]
      MemorySize: 1024
      Timeout: 60
      Environment:
        Variables:
          LEDGER_TABLE: !Ref Ledger
          WAREHOUSE_BUCKET: !Ref Warehouse
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub arn:${AWS::Partition}:s3:::${OutputBucket}/runs/*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${Warehouse.Arn}/*
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:UpdateItem]
              Resource: !GetAtt Ledger.Arn
      Events:
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig:
              MaximumConcurrency: 2

Outputs:
  Ledger:
    Value: !Ref Ledger
  Warehouse:
    Value: !Ref Warehouse
