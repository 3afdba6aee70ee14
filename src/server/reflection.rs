//! gRPC's reflection service. Its two versions have the same messages on the wire.

use futures_util::stream;
use tonic::Status;
use tonic::service::Routes;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};
use tonic_reflection::pb::v1alpha;

use crate::grpc::codec::{Request, Response};
use crate::grpc::wire::DESCRIPTORS;

impl Request for ServerReflectionRequest {}

impl Response for ServerReflectionResponse {}

/// tonic's service takes only tonic's streams, so each request is a call to it, in memory.
#[derive(Clone)]
pub struct Reflection(ServerReflectionClient<Routes>);

impl Reflection {
    pub fn new() -> Self {
        let service = tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(v1alpha::FILE_DESCRIPTOR_SET)
            // So that grpcurl can show a status's ErrorInfo.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
            .build_v1()
            .expect("the descriptors were compiled in");
        Self(ServerReflectionClient::new(Routes::new(service).prepare()))
    }

    pub async fn answer(
        mut self,
        request: ServerReflectionRequest,
    ) -> Result<ServerReflectionResponse, Status> {
        let answer = async {
            self.0.server_reflection_info(stream::iter([request])).await?.get_mut().message().await
        };
        // Without the metadata of the call in memory.
        let response = answer.await.map_err(|error| Status::new(error.code(), error.message()))?;
        response.ok_or_else(|| Status::internal("reflection gave no response"))
    }
}
