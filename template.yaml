AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: bytesaw cuts files that are dropped in a bucket into pieces, and announces them on an event bus.

Parameters:
  InputBucketName:
    Type: String
    Default: ""
    Description: An existing bucket to watch, with EventBridge notifications on. Empty creates one.
  InputPrefix:
    Type: String
    Default: ""
    AllowedPattern: "[^*?]*"
    Description: Only keys that start with this are watched and can be read, such as inbound/.
  EventBusName:
    Type: String
    Default: ""
    AllowedPattern: "[A-Za-z0-9._/-]*"
    Description: The name of an existing bus in this account and Region. Empty creates one.
  Api:
    Type: String
    Default: enabled
    AllowedValues: [enabled, disabled]
    Description: The HTTP API and console, on a public URL that needs a generated key.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: '|[^@\s]+@[^@\s]+'
    Description: An address to subscribe to the alarms. It must confirm the first message.
  Concurrency:
    Type: Number
    Default: 20
    MinValue: 1
    MaxValue: 5000
    Description: How many functions survey, process or merge one file at once. It reserves nothing. See docs/aws-model.md.
  PublishConcurrency:
    Type: Number
    Default: 4
    MinValue: 1
    MaxValue: 5000
    Description: How many functions announce one file's pieces at once. Each makes up to 100 PutEvents requests a second.
  LogRetentionDays:
    Type: Number
    Default: 90
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    Description: How long the functions' logs are kept.
  KmsKeyArn:
    Type: String
    Default: ""
    AllowedPattern: '|arn:[a-z-]+:kms:[a-z0-9-]+:\d{12}:key/[A-Za-z0-9-]+'
    ConstraintDescription: must be a key's ARN, not its id or an alias
    Description: A customer managed key for the buckets, queues, secret, logs and topic. docs/deploying.md has its policy.
  PermissionsBoundaryArn:
    Type: String
    Default: ""
    AllowedPattern: '|arn:[a-z-]+:iam::(\d{12}|aws):policy/.+'
    Description: A managed policy to set as the permissions boundary of every role.
  DeliverSubnetIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Private subnets for the deliver and collect functions, so that partners see your NAT gateway's address.
  DeliverSecurityGroupIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Those functions' security groups. Needed with DeliverSubnetIds.

Conditions:
  WithApi: !Equals [!Ref Api, enabled]
  OwnInputBucket: !Equals [!Ref InputBucketName, ""]
  OwnBus: !Equals [!Ref EventBusName, ""]
  WithEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  WithKey: !Not [!Equals [!Ref KmsKeyArn, ""]]
  WithBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  # Either one, so that giving only half fails the deployment instead of being ignored.
  InVpc: !Or
    - !Not [!Equals [!Join ["", !Ref DeliverSubnetIds], ""]]
    - !Not [!Equals [!Join ["", !Ref DeliverSecurityGroupIds], ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [arm64]
    Handler: handler.handler
    Layers: [!Ref CoreLayer]
    MemorySize: 1769 # one whole vCPU
    Timeout: 900
    Tracing: Active
    LoggingConfig: {LogGroup: !Ref Logs}
    PermissionsBoundary: !If [WithBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
    Environment:
      Variables:
        # Unset on AWS. Named so that env.json can set it for sam local invoke.
        AWS_ENDPOINT_URL: !Ref AWS::NoValue
        STACK_NAME: !Ref AWS::StackName
        CONCURRENCY: !Ref Concurrency
        PUBLISH_CONCURRENCY: !Ref PublishConcurrency
        OUTPUT_BUCKET: !Ref OutputBucket
        SETTINGS_BUCKET: !Ref SettingsBucket
        WEBHOOK_QUEUE: !Ref WebhookQueue
        EVENT_BUS: !If [OwnBus, !Ref EventBus, !Ref EventBusName]
        # Built from the name, because the state machine refers to the functions.
        STATE_MACHINE_ARN: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-pipeline

Resources:
  # Buckets. Their policies are kept with them, so that they stay TLS-only.

  InputBucket:
    Type: AWS::S3::Bucket
    Condition: OwnInputBucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - !If
            - WithKey
            - ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
              BucketKeyEnabled: true
            - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      VersioningConfiguration: {Status: Enabled}
      NotificationConfiguration:
        EventBridgeConfiguration: {EventBridgeEnabled: true}
      LifecycleConfiguration:
        Rules:
          - Id: AbortUnfinishedUploads
            Status: Enabled
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 7}

  InputBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: OwnInputBucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref InputBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt InputBucket.Arn, !Sub "${InputBucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  OutputBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - !If
            - WithKey
            - ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
              BucketKeyEnabled: true
            - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      # For the console's presigned reads. Naming the API's own URL would be a cycle, and CORS grants no access.
      CorsConfiguration: !If
        - WithApi
        - CorsRules:
            - AllowedMethods: [GET, HEAD]
              AllowedOrigins: [!Sub "https://*.lambda-url.${AWS::Region}.on.aws"]
              AllowedHeaders: [Range]
              ExposedHeaders: [Content-Range]
              MaxAge: 3600
        - !Ref AWS::NoValue
      LifecycleConfiguration:
        Rules:
          - Id: ExpireScratch
            Status: Enabled
            Prefix: .bytesaw/scratch/
            ExpirationInDays: 30 # well past the 14 days in which an execution can be redriven
          - Id: AbortUnfinishedUploads
            Status: Enabled
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 2}

  OutputBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref OutputBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt OutputBucket.Arn, !Sub "${OutputBucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  SettingsBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - !If
            - WithKey
            - ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
              BucketKeyEnabled: true
            - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      VersioningConfiguration: {Status: Enabled}

  SettingsBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref SettingsBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt SettingsBucket.Arn, !Sub "${SettingsBucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  # Events

  EventBus:
    Type: AWS::Events::EventBus
    Condition: OwnBus
    Properties:
      Name: !Ref AWS::StackName

  # Notifications that the start or fail function could not handle.
  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: !If [WithKey, !Ref AWS::NoValue, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]

  DeadLettersPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref DeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt DeadLetters.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt StartFunctionDropped.Arn, !GetAtt FailFunctionEnded.Arn]

  # Webhooks. layers/core/bytesaw/aws/webhooks.py says how the queues fit together.

  # New events, and retries that are waiting out their delay.
  WebhookQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: !If [WithKey, !Ref AWS::NoValue, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 720 # six times the function's time-out, as Lambda asks
      RedrivePolicy: {deadLetterTargetArn: !GetAtt WebhookErrors.Arn, maxReceiveCount: 10}

  WebhookLanes:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      DeduplicationScope: messageGroup
      FifoThroughputLimit: perMessageGroupId
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: !If [WithKey, !Ref AWS::NoValue, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 720 # six times the function's time-out, as Lambda asks

  WebhookErrors:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: !If [WithKey, !Ref AWS::NoValue, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]

  # Permissions. Without ListBucket, S3 answers 403 instead of 404 for a missing key.

  ReadSources:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:GetObjectVersion]
            Resource: !Sub
              - arn:${AWS::Partition}:s3:::${Bucket}/${InputPrefix}*
              - Bucket: !If [OwnInputBucket, !Ref InputBucket, !Ref InputBucketName]
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !Sub
              - arn:${AWS::Partition}:s3:::${Bucket}
              - Bucket: !If [OwnInputBucket, !Ref InputBucket, !Ref InputBucketName]

  ReadRecords:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:GetObject
            Resource: !Sub ${OutputBucket.Arn}/.bytesaw/*
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt OutputBucket.Arn

  WriteRecords:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub ${OutputBucket.Arn}/.bytesaw/runs/*

  WriteScratch:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:PutObject, s3:AbortMultipartUpload]
            Resource: !Sub ${OutputBucket.Arn}/.bytesaw/scratch/*

  SendEvents:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [events:DescribeEventBus, events:PutEvents]
            Resource: !Sub
              - arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${Bus}
              - Bus: !If [OwnBus, !Ref EventBus, !Ref EventBusName]
          - Effect: Allow
            Action: s3:GetObject # whether there is a webhook
            Resource: !Sub ${SettingsBucket.Arn}/bytesaw.yaml
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt SettingsBucket.Arn
          - Effect: Allow
            Action: sqs:SendMessage* # on AWS this is one action, but ministack gives batches their own
            Resource: !GetAtt WebhookQueue.Arn

  # Only through the services, so that a role can decrypt no more than it can read.
  UseKey:
    Type: AWS::IAM::ManagedPolicy
    Condition: WithKey
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [kms:Decrypt, kms:GenerateDataKey]
            Resource: !Ref KmsKeyArn
            Condition:
              StringEquals:
                kms:ViaService:
                  - !Sub s3.${AWS::Region}.amazonaws.com
                  - !Sub sqs.${AWS::Region}.amazonaws.com
                  - !Sub secretsmanager.${AWS::Region}.amazonaws.com

  # Functions. Each is one file whose imports are all in the layer, so only the layer is built.

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete

  CollectFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/collect
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Ref DeliverSubnetIds, SecurityGroupIds: !Ref DeliverSecurityGroupIds}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          INPUT_BUCKET: !If [OwnInputBucket, !Ref InputBucket, !Ref InputBucketName]
          INPUT_PREFIX: !Ref InputPrefix
          # For the SSH library, as in DeliverFunction.
          LOGNAME: bytesaw
          HOME: /nonexistent
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${SettingsBucket.Arn}/bytesaw.yaml
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt SettingsBucket.Arn
            - Effect: Allow
              Action: [s3:PutObject, s3:ListMultipartUploadParts, s3:AbortMultipartUpload]
              Resource: !Sub
                - arn:${AWS::Partition}:s3:::${Bucket}/${InputPrefix}*collected/*
                - Bucket: !If [OwnInputBucket, !Ref InputBucket, !Ref InputBucketName]
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/collected/*
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/collected/uploads/*
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource:
                - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/sftp/*
                - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/ftp/*
      Events:
        # The intervals are in the settings, which change with no deployment, so the function asks what is due.
        Minutely:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  StartFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/start
      Timeout: 900 # a zip starts a run for each member
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref WriteScratch
        - !Ref SendEvents
        - Statement:
            - Effect: Allow
              Action: s3:DeleteObject # what a failed attempt left, before a retry
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/scratch/*
            - Effect: Allow
              Action: [s3:GetObject, s3:ListBucket]
              Resource: [!GetAtt SettingsBucket.Arn, !Sub "${SettingsBucket.Arn}/*"]
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/index/*
            - Effect: Allow
              Action: states:StartExecution
              Resource: !Ref Pipeline
      EventInvokeConfig:
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt DeadLetters.Arn}
      Events:
        Dropped:
          Type: EventBridgeRule
          Properties:
            DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}
            Pattern:
              source: [aws.s3]
              detail-type: [Object Created]
              detail:
                bucket:
                  name: [!If [OwnInputBucket, !Ref InputBucket, !Ref InputBucketName]]
                object:
                  key: [{prefix: !Ref InputPrefix}] # an empty one matches every key

  ScanFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/scan
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - !Ref WriteScratch
        - Statement:
            - Effect: Allow
              Action: s3:PutObject # control numbers for X12 output
              Resource:
                - !Sub ${OutputBucket.Arn}/.bytesaw/control-numbers/*
                - !Sub ${OutputBucket.Arn}/.bytesaw/runs/*/job/*
            - Effect: Allow
              Action: s3:DeleteObject # an earlier attempt's survey
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/scratch/*/windows.json

  SurveyFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/survey
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - Statement:
            - Effect: Allow
              Action: s3:PutObject
              Resource:
                - !Sub ${OutputBucket.Arn}/.bytesaw/scratch/*/summaries/*
                - !Sub ${OutputBucket.Arn}/.bytesaw/scratch/*/last-error-*

  ProcessFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/process
      EphemeralStorage: {Size: 10240} # a piece that is too large for memory waits in /tmp
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref WriteScratch
        - Statement:
            - Effect: Allow
              Action: [s3:PutObject, s3:AbortMultipartUpload]
              Resource: !Sub ${OutputBucket.Arn}/runs/*
            - Effect: Allow
              Action: s3:GetObject # the checksum of a copy, and whether a receipt's pieces are still there
              Resource: !Sub ${OutputBucket.Arn}/runs/*

  MergeFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/merge
      EphemeralStorage: {Size: 10240} # a bucket that is too large for memory waits in /tmp
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref WriteScratch
        - Statement:
            - Effect: Allow
              Action: [s3:PutObject, s3:AbortMultipartUpload]
              Resource: !Sub ${OutputBucket.Arn}/runs/*
            - Effect: Allow
              Action: s3:GetObject # whether a receipt's pieces are still there
              Resource: !Sub ${OutputBucket.Arn}/runs/*

  SealFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/seal
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref WriteScratch
        - Statement:
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/index/feed/*
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource:
                - !Sub ${OutputBucket.Arn}/.bytesaw/sent/*
                - !Sub ${OutputBucket.Arn}/.bytesaw/control-numbers/*
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload] # acknowledgments
              Resource: !Sub ${OutputBucket.Arn}/runs/*

  DeliverFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/deliver
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Ref DeliverSubnetIds, SecurityGroupIds: !Ref DeliverSecurityGroupIds}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          # The SSH library asks for a local user and a home folder, and Lambda sets neither.
          LOGNAME: bytesaw
          HOME: /nonexistent
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref WriteScratch
        - !Ref SendEvents
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${OutputBucket.Arn}/runs/*
            - Effect: Allow
              Action: [s3:PutObject, s3:AbortMultipartUpload, s3:DeleteObject]
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/series/*
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/sent/runs/*
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource:
                - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/sftp/*
                - !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/ftp/*

  PublishFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/publish
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadRecords
        - !Ref WriteScratch
        - !Ref SendEvents
        - Statement:
            - Effect: Allow
              Action: s3:DeleteObject # the pieces that the seal held back
              Resource: !Sub ${OutputBucket.Arn}/runs/*

  FinishFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/finish
      Timeout: 120
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref WriteScratch
        - !Ref SendEvents
        - Statement:
            - Effect: Allow
              Action: s3:PutObject
              Resource:
                - !Sub ${OutputBucket.Arn}/.bytesaw/sent/runs/*
                - !Sub ${OutputBucket.Arn}/.bytesaw/collected/succeeded/*

  FailFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/fail
      Timeout: 120
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadRecords
        - !Ref WriteRecords
        - !Ref SendEvents
      EventInvokeConfig:
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt DeadLetters.Arn}
      Events:
        Ended:
          Type: EventBridgeRule
          Properties:
            DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}
            Pattern:
              source: [aws.states]
              detail-type: [Step Functions Execution Status Change]
              detail:
                stateMachineArn: [!Ref Pipeline]
                status: [FAILED, TIMED_OUT, ABORTED]

  WebhooksFunction:
    Type: AWS::Serverless::Function
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/webhooks
      MemorySize: 512
      Timeout: 120
      RecursiveLoop: Allow # a retry is a message to itself, and `retries` bounds them
      Environment:
        Variables:
          WEBHOOK_LANES: !Ref WebhookLanes
          WEBHOOK_ERRORS: !Ref WebhookErrors
          API_URL: !If [WithApi, !GetAtt ApiFunctionUrl.FunctionUrl, ""]
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: [!Sub "${SettingsBucket.Arn}/bytesaw.yaml", !Sub "${OutputBucket.Arn}/runs/*"]
            - Effect: Allow
              Action: s3:ListBucket
              Resource: [!GetAtt SettingsBucket.Arn, !GetAtt OutputBucket.Arn]
            - Effect: Allow # to mark a run that owes a webhook, until a replay is accepted
              Action: [s3:PutObject, s3:DeleteObject]
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/webhooks/queued/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt WebhookQueue.Arn, !GetAtt WebhookLanes.Arn, !GetAtt WebhookErrors.Arn]
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: [!GetAtt WebhookQueue.Arn, !GetAtt WebhookLanes.Arn]
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/webhooks/*

  # Not under Events, where SAM would let the role read every queue in the account.
  WebhookQueueMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref WebhooksFunction
      EventSourceArn: !GetAtt WebhookQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 5}

  WebhookLanesMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref WebhooksFunction
      EventSourceArn: !GetAtt WebhookLanes.Arn
      BatchSize: 1 # a larger batch could mix a slow destination with another
      FunctionResponseTypes: [ReportBatchItemFailures]

  ApiKey:
    Type: AWS::SecretsManager::Secret
    Condition: WithApi
    Properties:
      Description: !Sub The key for the API and console of ${AWS::StackName}.
      KmsKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  ApiFunction:
    Type: AWS::Serverless::Function
    Condition: WithApi
    Metadata: {SkipBuild: true}
    Properties:
      CodeUri: functions/api
      Timeout: 30
      FunctionUrlConfig: {AuthType: NONE} # the function checks the key
      Environment:
        Variables:
          API_KEY_SECRET: !Ref ApiKey
          WEBHOOK_ERRORS: !Ref WebhookErrors
          START_FUNCTION: !Ref StartFunction
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - !Ref ReadSources
        - !Ref ReadRecords
        - Statement:
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${OutputBucket.Arn}/runs/*
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !Ref ApiKey
            - Effect: Allow
              Action: lambda:InvokeFunction # to retry a failed run
              Resource: !GetAtt StartFunction.Arn
            - Effect: Allow # to count the failed webhooks, and replay them
              Action: [sqs:GetQueueAttributes, sqs:ReceiveMessage, sqs:DeleteMessage, "sqs:ChangeMessageVisibility*"]
              Resource: !GetAtt WebhookErrors.Arn
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt WebhookQueue.Arn

  Pipeline:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-pipeline
      DefinitionUri: statemachine/pipeline.asl.json
      DefinitionSubstitutions:
        OutputBucket: !Ref OutputBucket
        ScanFunction: !GetAtt ScanFunction.Arn
        SurveyFunction: !GetAtt SurveyFunction.Arn
        ProcessFunction: !GetAtt ProcessFunction.Arn
        MergeFunction: !GetAtt MergeFunction.Arn
        SealFunction: !GetAtt SealFunction.Arn
        DeliverFunction: !GetAtt DeliverFunction.Arn
        PublishFunction: !GetAtt PublishFunction.Arn
        FinishFunction: !GetAtt FinishFunction.Arn
      Tracing: {Enabled: true}
      PermissionsBoundary: !If [WithBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
      Policies:
        - !If [WithKey, !Ref UseKey, !Ref AWS::NoValue]
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource:
                - !GetAtt ScanFunction.Arn
                - !GetAtt SurveyFunction.Arn
                - !GetAtt ProcessFunction.Arn
                - !GetAtt MergeFunction.Arn
                - !GetAtt SealFunction.Arn
                - !GetAtt DeliverFunction.Arn
                - !GetAtt PublishFunction.Arn
                - !GetAtt FinishFunction.Arn
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${OutputBucket.Arn}/.bytesaw/scratch/*/items/*
            # A Distributed Map's children are executions of this same state machine.
            - Effect: Allow
              Action: states:StartExecution
              Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-pipeline
            - Effect: Allow
              Action: [states:DescribeExecution, states:StopExecution, states:RedriveExecution]
              Resource:
                - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}-pipeline:*
                - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}-pipeline/*

  # Logs and alarms. docs/operating.md says what to do about each alarm.

  # One group for all the functions, so that one query follows a run.
  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
      KmsKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]

  # CloudWatch cannot publish to a topic under SNS's own key, so it is yours or none. Alarms hold no data.
  AlarmTopic:
    Type: AWS::SNS::Topic
    Properties:
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: WithEmail
    Properties:
      TopicArn: !Ref AlarmTopic
      Protocol: email
      Endpoint: !Ref AlarmEmail

  RunsFailedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A file ended in file.failed.v2. The event and the console say why.
      Namespace: bytesaw
      MetricName: RunsFailed
      Dimensions: [{Name: stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  CollectionsFailingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Collecting from a server keeps failing, or the settings cannot be read. The log says why.
      Namespace: bytesaw
      MetricName: CollectionsFailing
      Dimensions: [{Name: stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A file has had no outcome. Its notification is in the DeadLetters queue.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: ignore # an idle queue stops reporting
      AlarmActions: [!Ref AlarmTopic]

  WebhookErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A webhook was not delivered. See `bytesaw webhooks list --stack NAME`.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt WebhookErrors.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: ignore # an idle queue stops reporting
      AlarmActions: [!Ref AlarmTopic]

  WebhookLanesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A webhook has waited over an hour for its turn to be sent.
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt WebhookLanes.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3600
      TreatMissingData: ignore # an idle queue stops reporting
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  InputBucket:
    Description: Drop files here.
    Value: !If [OwnInputBucket, !Ref InputBucket, !Ref InputBucketName]
  OutputBucket:
    Description: Pieces appear here, under runs/.
    Value: !Ref OutputBucket
  SettingsBucket:
    Description: Put bytesaw.yaml and your guides here.
    Value: !Ref SettingsBucket
  EventBusName:
    Description: Subscribe here.
    Value: !If [OwnBus, !Ref EventBus, !Ref EventBusName]
  StateMachine:
    Value: !Ref Pipeline
  StartFunction:
    Description: What `bytesaw retry` invokes.
    Value: !Ref StartFunction
  AlarmTopic:
    Description: Subscribe here to hear of failures.
    Value: !Ref AlarmTopic
  LogGroup:
    Value: !Ref Logs
  DeadLetters:
    Value: !Ref DeadLetters
  WebhookQueue:
    Value: !Ref WebhookQueue
  WebhookErrors:
    Description: Webhooks that failed. `bytesaw webhooks list --stack NAME` shows them.
    Value: !Ref WebhookErrors
  ApiUrl:
    Condition: WithApi
    Description: The console, and the base URL of the API.
    Value: !GetAtt ApiFunctionUrl.FunctionUrl
  ApiKeySecret:
    Condition: WithApi
    Description: The secret that holds the API's key.
    Value: !Ref ApiKey
