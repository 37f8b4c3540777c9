// Has real Ogre write the `.mesh` files in this folder. `tests/suite/mesh_files.rs` has the same geometry.

#include <Ogre.h>
#include <OgreBitwise.h>
#include <OgreDefaultHardwareBufferManager.h>

using namespace Ogre;

template <class T> static void attach(VertexData* data, int source, const std::vector<T>& numbers) {
    size_t stride = data->vertexDeclaration->getVertexSize(source);
    auto buffer = HardwareBufferManager::getSingleton().createVertexBuffer(stride, data->vertexCount, HBU_CPU_ONLY);
    buffer->writeData(0, stride * data->vertexCount, numbers.data());
    data->vertexBufferBinding->setBinding(source, buffer);
}

// Vertices `first` to `first + count`. Positions have one buffer, and two sets of coordinates and normals share another.
static VertexData* vertices(int first, int count) {
    auto data = new VertexData();
    data->vertexCount = count;
    data->vertexDeclaration->addElement(0, 0, VET_FLOAT3, VES_POSITION);
    data->vertexDeclaration->addElement(1, 0, VET_FLOAT2, VES_TEXTURE_COORDINATES, 1);
    data->vertexDeclaration->addElement(1, 8, VET_FLOAT3, VES_NORMAL);
    data->vertexDeclaration->addElement(1, 20, VET_FLOAT2, VES_TEXTURE_COORDINATES, 0);
    std::vector<float> positions, others;
    for (int i = first; i < first + count; i++) {
        positions.insert(positions.end(), {float(i), float(i * i % 7), -0.5f * i});
        others.insert(others.end(), {9, 9, 0.48f, i % 2 ? -0.6f : 0.6f, -0.64f, i / 16.0f, 1 - i / 32.0f});
    }
    attach(data, 0, positions);
    attach(data, 1, others);
    return data;
}

template <class T>
static SubMesh* submesh(Mesh& mesh, RenderOperation::OperationType operation, VertexData* own, std::vector<T> indices) {
    SubMesh* part = mesh.createSubMesh("part " + std::to_string(mesh.getNumSubMeshes()));
    part->setMaterialName("BaseWhite");
    part->operationType = operation;
    part->useSharedVertices = !own;
    part->vertexData = own;
    part->indexData->indexCount = indices.size();
    if (!indices.empty()) {
        auto type = sizeof(T) == 2 ? HardwareIndexBuffer::IT_16BIT : HardwareIndexBuffer::IT_32BIT;
        part->indexData->indexBuffer = HardwareBufferManager::getSingleton().createIndexBuffer(type, indices.size(), HBU_CPU_ONLY);
        part->indexData->indexBuffer->writeData(0, sizeof(T) * indices.size(), indices.data());
    }
    return part;
}

static MeshPtr empty(const String& name) {
    MeshPtr mesh = MeshManager::getSingleton().createManual(name, RGN_DEFAULT);
    mesh->_setBounds(AxisAlignedBox(-16, -16, -16, 16, 16, 16));
    return mesh;
}

static MeshPtr parts(const String& name) {
    MeshPtr mesh = empty(name);
    mesh->sharedVertexData = vertices(0, 5);
    submesh<uint16>(*mesh, RenderOperation::OT_TRIANGLE_LIST, nullptr, {0, 1, 2});
    SubMesh* strip = submesh<uint32>(*mesh, RenderOperation::OT_TRIANGLE_STRIP, vertices(5, 7), {0, 1, 2, 3, 3, 4, 4, 5, 6});
    submesh<uint16>(*mesh, RenderOperation::OT_TRIANGLE_FAN, vertices(12, 4), {});
    submesh<uint16>(*mesh, RenderOperation::OT_LINE_LIST, nullptr, {0, 4, 1, 4});
    submesh<uint32>(*mesh, RenderOperation::OT_TRIANGLE_LIST, nullptr, {2, 1, 3});
    SkeletonPtr skeleton = SkeletonManager::getSingleton().create(name + ".skeleton", RGN_DEFAULT, true);
    skeleton->createBone();
    mesh->_notifySkeleton(skeleton);
    mesh->addBoneAssignment({0, 0, 1});
    strip->addBoneAssignment({1, 0, 1});
    return mesh;
}

// A triangle whose corners all have these texture coordinates.
template <class T> static void typed(Mesh& mesh, VertexElementType type, T u, T v) {
    VertexData* data = vertices(0, 3);
    data->vertexDeclaration->removeElement(VES_TEXTURE_COORDINATES, 0);
    data->vertexDeclaration->addElement(1, 20, VET_FLOAT2, VES_TEXTURE_COORDINATES, 2);
    size_t count = data->vertexDeclaration->addElement(2, 0, type, VES_TEXTURE_COORDINATES, 0).getSize() / sizeof(T);
    std::vector<T> numbers;
    for (size_t i = 0; i < 3 * count; i++) numbers.push_back(i % count ? v : u);
    attach(data, 2, numbers);
    submesh<uint16>(mesh, RenderOperation::OT_TRIANGLE_LIST, data, {0, 1, 2});
}

static void write(const MeshPtr& mesh, const String& name, MeshVersion version = MESH_VERSION_LATEST) {
    MeshSerializer().exportMesh(mesh.get(), name + "-little.mesh", version, Serializer::ENDIAN_LITTLE);
    MeshSerializer().exportMesh(mesh.get(), name + "-big.mesh", version, Serializer::ENDIAN_BIG);
}

int main() {
    auto buffers = new DefaultHardwareBufferManager();
    auto root = new Root("", "", "");
    MaterialManager::getSingleton().initialise();

    MeshPtr plain = parts("plain");
    write(plain, "1.30", MESH_VERSION_1_0);
    write(plain, "1.40", MESH_VERSION_1_4);
    write(plain, "1.41", MESH_VERSION_1_7);
    write(plain, "1.8", MESH_VERSION_1_8);
    write(plain, "1.100", MESH_VERSION_1_10);

    MeshPtr packed = parts("packed");
    for (auto data : {packed->sharedVertexData, packed->getSubMesh(1)->vertexData, packed->getSubMesh(2)->vertexData}) {
        data->convertVertexElement(VES_NORMAL, VET_INT_10_10_10_2_NORM);
        data->convertVertexElement(VES_POSITION, VET_HALF3);
    }
    write(packed, "packed");

    MeshPtr types = empty("types");
    typed<float>(*types, VET_FLOAT1, 0.5, 0);
    typed<float>(*types, VET_FLOAT4, 0.5, -2);
    typed<double>(*types, VET_DOUBLE2, 0.25, -3);
    typed<uint16>(*types, VET_HALF2, Bitwise::floatToHalf(0.75), Bitwise::floatToHalf(-4));
    typed<int16>(*types, VET_SHORT2, 300, -5);
    typed<uint16>(*types, VET_USHORT4, 40000, 6);
    typed<int32>(*types, VET_INT3, 70000, -7);
    typed<uint32>(*types, VET_UINT2, 80000, 8);
    typed<int8>(*types, VET_BYTE4, 100, -9);
    typed<uint8>(*types, VET_UBYTE4, 200, 10);
    typed<int8>(*types, VET_BYTE4_NORM, 127, -128);
    typed<uint8>(*types, VET_UBYTE4_NORM, 255, 51);
    typed<int16>(*types, VET_SHORT4_NORM, -32767, 4681);
    typed<uint16>(*types, VET_USHORT2_NORM, 13107, 65535);
    write(types, "types");
    (void)root, (void)buffers;
}
